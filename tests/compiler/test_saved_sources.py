"""Sources as editors save them give the same program as the clean file."""

import pytest
from harness import lockstep, output_of

SIMPLIFIED = "你好，世界"
TRADITIONAL = "許功蓋"  # In Big5, the second byte of each is a backslash.

# name: (text of the literal, how the file is saved)
FORMS = {
    "gbk": (SIMPLIFIED, lambda text: text.encode("gbk")),
    "gb18030": ("𠀀" + SIMPLIFIED, lambda text: text.encode("gb18030")),
    "big5": (TRADITIONAL, lambda text: text.encode("big5")),
    "utf16": (SIMPLIFIED, lambda text: text.replace("\n", "\r\n").encode("utf-16")),
    "utf16be": (SIMPLIFIED, lambda text: text.encode("utf-16-be")),
    "bom": (SIMPLIFIED, lambda text: text.rstrip().encode("utf-8-sig")),
    "nbsp": ("a\u00a0b", lambda text: text.replace(" ", "\u00a0").encode()),
    "ideographic": ("a\u3000b", lambda text: text.replace(" ", "\u3000").encode()),
}


def test_headers_in_every_form_print_their_text_and_line(tmp_path):
    folder = tmp_path / "我的 作业"
    folder.mkdir()
    saved = {}
    for name, (literal, save) in FORMS.items():
        text = f'// {literal}\n  #define SHOW_{name}\nprintf("{literal}|%d\\n", __LINE__);\n'
        saved[folder / f"{name}.h"] = save(text)
    includes = "".join(f'#include "{name}.h"\n' for name in FORMS)
    main = f"#include <stdio.h>\n__global__ void k() {{\n{includes}}}\n"
    main += "int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }"
    saved[folder / "第一 题.CU"] = main.encode("utf-16")
    for path, content in saved.items():
        path.write_bytes(content)

    done = lockstep("run", folder / "第一 题.CU")
    assert output_of(done) == "".join(f"{literal}|3\n" for literal, _ in FORMS.values())
    assert done.stderr.count("warning") == done.stderr.count("--source-encoding") == 3
    assert all(path.read_bytes() == content for path, content in saved.items())


@pytest.fixture
def japanese(tmp_path):
    source = tmp_path / "a.cu"
    source.write_bytes('#include <stdio.h>\nint main() { puts("表示"); }'.encode("shift_jis"))
    return source


def test_a_named_encoding_replaces_the_guess(japanese):
    done = lockstep("run", "--source-encoding=SHIFT_JIS", japanese)
    assert (output_of(done), done.stderr) == ("表示\n", "")


@pytest.mark.parametrize(
    ("encoding", "message"),
    [("ASCII", "a.cu: error: the text is not valid ASCII"), ("RUNES", "unknown encoding 'RUNES'")],
)
def test_a_wrong_encoding_is_an_error(japanese, encoding, message):
    done = lockstep("run", "--source-encoding", encoding, japanese)
    assert done.returncode == 1
    assert message in done.stderr
