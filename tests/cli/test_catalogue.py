"""po/zh_CN.po translates every message. If this fails, run scripts/update-catalogue."""

import ast
import re

import pytest
from harness import ROOT, execute, output_of

PLACE = re.compile(r"\{\d\}")
PRINTF_PLACE = re.compile(r"%(?:z|l*)[sdux]\b")


def entries_of(text):
    """From each original to its translation. A plural goes by the form for many."""
    entries = {}
    for entry in text.split("\n\n"):
        fields = {
            name: "".join(ast.literal_eval(line) for line in value.splitlines())
            for name, value in re.findall(r'(?m)^(msg\w+)(?:\[0\])? (".*"(?:\n".*")*)', entry)
        }
        if fields.get("msgid"):
            translation = "" if "#, fuzzy" in entry else fields["msgstr"]
            entries[fields["msgid"], fields.get("msgid_plural")] = translation
    return entries


@pytest.fixture(scope="module")
def catalogue():
    return entries_of((ROOT / "po/zh_CN.po").read_text())


def test_the_catalogue_has_exactly_the_messages_of_the_sources(catalogue):
    marked = entries_of(output_of(execute(ROOT / "scripts/list-messages")))
    assert ("cannot read '{0}': {1}", None) in marked
    assert [message for message in marked if not catalogue.get(message)] == []
    assert [message for message in catalogue if message not in marked] == []


def test_each_translation_has_the_places_of_its_original(catalogue):
    for (singular, plural), translation in catalogue.items():
        original = plural or singular
        assert set(PLACE.findall(translation)) == set(PLACE.findall(original)), original
        assert PRINTF_PLACE.findall(translation) == PRINTF_PLACE.findall(original), original


def test_each_translation_can_be_shown_on_a_gbk_terminal(catalogue):
    for translation in catalogue.values():
        for character in translation:
            sizes = len(character.encode()), len(character.encode("gbk"))
            assert sizes in ((1, 1), (3, 2)), translation


def test_no_error_for_the_user_is_written_without_being_marked():
    unmarked = re.compile(r'\b(?:UserError|report|reportFormatted|warn|reject)\(\s*"[^"]*\w \w.*')
    found = [
        f"{file.relative_to(ROOT)}: {match}"
        for file in (ROOT / "src").rglob("*")
        if file.suffix in (".cpp", ".h")
        for match in unmarked.findall(file.read_text())
    ]
    assert found == []
