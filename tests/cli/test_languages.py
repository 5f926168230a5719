"""Each tool speaks Chinese when asked, and what scripts read stays in English."""

import json
import re

import pytest
from harness import BUILD, ROOT, execute, lockstep, output_of, write

UNSET = dict.fromkeys(
    ["LOCKSTEP_LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LC_CTYPE", "LANG"], ""
)

FAULTS = """
#include <libintl.h>
#include <locale.h>
#include <stdio.h>
__global__ void fill(int* values) { values[threadIdx.x] = 1; }
int main(int count, char**) {
  int* values;
  cudaMalloc(&values, 64);
  if (count > 1) return *values;
  fill<<<1, 2000>>>(values);
  printf("%s %s %s", cudaGetErrorString(cudaGetLastError()), setlocale(LC_ALL, 0), textdomain(0));
}"""


@pytest.mark.parametrize(
    ("settings", "is_chinese"),
    [
        ("", False),
        ("LANG=zh_CN.UTF-8", True),
        ("LANG=zh_TW.UTF-8", False),
        ("LANG=zh_CN.UTF-8 LC_MESSAGES=en_US.UTF-8", False),
        ("LC_MESSAGES=en_US.UTF-8 LC_ALL=zh_SG", True),
        ("LANG=en_US.UTF-8 LANGUAGE=zh_CN:en", True),
        ("LANG=zh_CN.UTF-8 LANGUAGE=en_GB:zh", False),
        ("LC_ALL=C LANGUAGE=zh_CN", False),
        ("LC_ALL=C LOCKSTEP_LANG=zh", True),
    ],
)
def test_the_tools_and_the_scripts_follow_the_locale(settings, is_chinese):
    env = UNSET | dict(setting.split("=") for setting in settings.split())
    script = f"source '{ROOT}/scripts/messages.sh'; say 'installing with apt-get: {{0}}' 'a & b'"
    said = execute("bash", "-c", script, env=env).stderr
    assert said.endswith("将用 apt-get 安装：a & b\n" if is_chinese else "apt-get: a & b\n")
    assert lockstep("rnu", env=env).stderr.startswith(
        "lockstep: 没有 'rnu' 这个命令" if is_chinese else "lockstep: unknown command"
    )


def test_the_flag_stands_anywhere_and_goes_before_the_locale(tmp_path):
    message = "lockstep: 无法读取 'a.cu'：没有那个文件或目录\n"
    for words in ("--lang zh run a.cu", "check --lang=zh a.cu", "cc a.cu --lang zh_CN"):
        assert lockstep(*words.split(), cwd=tmp_path).stderr == message
    assert execute(BUILD / "bin/nvcc", "--lang=zh", "a.cu", cwd=tmp_path).stderr == message
    english = lockstep("run", "--lang=en", "a.cu", env=UNSET | {"LANG": "zh_CN.UTF-8"})
    assert "cannot read 'a.cu'" in english.stderr
    assert "--lang must be en or zh, not 'fr'" in lockstep("run", "--lang", "fr").stderr
    assert "--lang needs a value" in lockstep("run", "--lang").stderr


def test_a_gbk_terminal_gets_gbk_and_a_gbk_name_stays_whole():
    name = "目录/卷积.cu"
    raw_name = name.encode("gbk").decode(errors="surrogateescape")
    done = lockstep("run", raw_name, env=UNSET | {"LANG": "zh_CN.GBK"}, encoding="gbk")
    assert done.stderr == f"lockstep: 无法读取 '{name}'：没有那个文件或目录\n"


@pytest.mark.parametrize("encoding", ["UTF-8", "GB18030"])
def test_a_running_program_is_told_in_chinese_and_keeps_its_own_locale(tmp_path_factory, encoding):
    source = tmp_path_factory.getbasetemp() / "faults.cu"
    if not source.exists():
        source.write_text(FAULTS)
    options = {"env": UNSET | {"LANG": f"zh_CN.{encoding}"}, "encoding": encoding}
    done = lockstep("run", source, **options)
    assert output_of(done) == "invalid argument C messages"
    assert "核函数 fill(int*) 未能启动：线程块大小为 (2000, 1, 1)" in done.stderr
    from_signal_handler = lockstep("run", source, "--", "--lang=en", **options).stderr
    assert re.search("主机代码访问了 0x[0-9a-f]+，这是设备内存", from_signal_handler)
    options["env"]["LOCKSTEP_DEVICE"] = "tpu"
    assert "LOCKSTEP_DEVICE 的值为 'tpu'" in lockstep("run", source, **options).stderr


def test_a_cached_kernel_is_explained_in_the_language_of_each_run():
    for language, words in (("en", "vector schedule"), ("zh", "向量调度")):
        done = lockstep("run", "--explain", "--lang", language, ROOT / "examples/tour/threads.cu")
        assert words in done.stderr


def test_a_compile_error_gives_its_fix_in_chinese(tmp_path):
    source = write(tmp_path, "void add(int*) {}\nint main() { add<<<1, 1>>>(0); }")
    done = lockstep("cc", "--lang=zh", source, cwd=tmp_path)
    assert "请在它的返回类型前加上 __global__" in done.stderr


def test_findings_are_in_chinese_and_their_keys_and_kinds_in_english(tmp_path):
    text = (ROOT / "examples/tour/threads.cu").read_text().replace("if (i < count)", "")
    report = tmp_path / "report.json"
    options = {"env": UNSET | {"LANG": "zh_CN.GBK"}, "encoding": "gbk"}
    done = lockstep("check", "--json", report, write(tmp_path, text), **options)
    (finding,) = json.loads(report.read_text(encoding="utf-8"))["findings"]
    assert (finding["kind"], finding["severity"]) == ("out-of-bounds", "error")
    for said in (done.stderr, finding["message"]):
        assert "核函数 sign 的线程块 2 中的线程 2 写入了" in said
        assert "边界判断" in said


def test_advice_and_the_page_are_in_chinese_and_the_json_keeps_its_words(tmp_path):
    flags = ["--lang=zh", "--json", "report.json", "--html", "report.html"]
    done = lockstep("profile", *flags, ROOT / "examples/tour/transpose.cu", cwd=tmp_path)
    assert "每个线程束的一次写入用了 32 个扇区" in done.stderr
    text = (tmp_path / "report.json").read_text()
    assert json.loads(text)["advice"][0]["kind"] == "strided-access"
    assert all(key.isascii() for key in re.findall(r'"([^"]*)":', text))

    browser = ["chromium", "--headless", "--no-sandbox", "--disable-background-networking"]
    browser.append(f"--user-data-dir={tmp_path}/browser")
    page = output_of(execute(*browser, "--dump-dom", (tmp_path / "report.html").as_uri()))
    shown = re.sub(r"(?s)<(script|style).*?</\1>", "", page)
    assert '<html lang="zh-CN"' in shown
    for words in ("transpose.cu 的性能分析", "优化建议", "时间线", "占用率", "合并访问"):
        assert words in shown
