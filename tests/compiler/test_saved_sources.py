"""Sources as editors save them give the same program as the clean file."""

import pytest
from harness import lockstep, output_of

SIMPLIFIED = "你好，世界"
TRADITIONAL = "許功蓋"  # In Big5, the second byte of each is a backslash.

# name: (text of the literal, how the file is saved)
FORMS = {
    "gbk_comment": ("hello", lambda text: text.encode() + f"// {SIMPLIFIED}".encode("gbk")),
    "utf16": (SIMPLIFIED, lambda text: text.replace("\n", "\r\n").encode("utf-16")),
    "utf16be": (SIMPLIFIED, lambda text: text.encode("utf-16-be")),
    "bom": (SIMPLIFIED, lambda text: text.rstrip().encode("utf-8-sig")),
    "bom_and_stray_byte": (SIMPLIFIED, lambda text: text.encode("utf-8-sig") + b"// \xb5"),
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
    assert done.stderr == ""
    assert all(path.read_bytes() == content for path, content in saved.items())


@pytest.mark.parametrize(
    ("encoding", "literal"),
    [("GBK", SIMPLIFIED), ("BIG5", TRADITIONAL), ("LATIN1", "Größe"), ("SHIFT_JIS", "結果")],
)
def test_a_string_that_is_not_unicode_needs_its_encoding_named(tmp_path, encoding, literal):
    source = tmp_path / "a.cu"
    source.write_bytes(f'#include <stdio.h>\nint main() {{ puts("{literal}"); }}'.encode(encoding))
    refused = lockstep("run", source)
    assert refused.returncode == 1
    assert "a.cu:2:" in refused.stderr
    assert "--source-encoding" in refused.stderr
    assert output_of(lockstep("run", f"--source-encoding={encoding}", source)) == literal + "\n"


def test_a_comment_never_swallows_the_next_line(tmp_path):
    source = tmp_path / "a.cu"
    source.write_bytes(f"int main() {{  // {TRADITIONAL}\n  return 3;\n}}".encode("big5"))
    refused = lockstep("run", source)
    assert refused.returncode == 1
    assert "line 1 ends in a byte that reads as a backslash" in refused.stderr
    assert lockstep("run", "--source-encoding=BIG5", source).returncode == 3


@pytest.mark.parametrize(
    ("text", "warns"), [("int a;  // 你好", False), ('auto a = "你好";', True)]
)
def test_another_compiler_gets_a_file_as_it_is_saved(tmp_path, text, warns):
    source = tmp_path / "part.cpp"
    source.write_bytes(text.encode("gbk"))
    done = lockstep("cc", "-ccbin", "g++", "--source-encoding=GBK", "-c", source, cwd=tmp_path)
    output_of(done)
    assert ("part.cpp' is not plain UTF-8" in done.stderr) == warns


@pytest.fixture
def japanese(tmp_path):
    source = tmp_path / "a.cu"
    source.write_bytes('#include <stdio.h>\nint main() { puts("表示"); }'.encode("shift_jis"))
    return source


@pytest.mark.parametrize(
    ("encoding", "message"),
    [("ASCII", "a.cu: error: the text is not valid ASCII"), ("RUNES", "unknown encoding 'RUNES'")],
)
def test_a_wrong_encoding_is_an_error(japanese, encoding, message):
    done = lockstep("run", "--source-encoding", encoding, japanese)
    assert done.returncode == 1
    assert message in done.stderr


def test_the_profiler_and_the_checker_quote_a_source_as_it_reads(tmp_path):
    source = tmp_path / "第一 题.CU"
    text = "__global__ void k(int* p) {\r\n  *p = 1;  // 写入\r\n}\r\n"
    text += "int main() { int* p; cudaMalloc(&p, 2); k<<<1, 1>>>(p); cudaDeviceSynchronize(); }"
    source.write_bytes(text.encode("utf-16"))
    output_of(lockstep("profile", "--html", tmp_path / "page.html", source))
    assert "*p = 1;  // 写入\\n" in (tmp_path / "page.html").read_text()
    assert "*p = 1;  // 写入" in lockstep("check", source, env={"LC_ALL": "C.UTF-8"}).stderr
