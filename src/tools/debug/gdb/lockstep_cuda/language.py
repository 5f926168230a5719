"""Messages in the user's language, from the toolkit's catalogue."""

import gettext
import os
from pathlib import Path


def _load() -> gettext.NullTranslations:
    path = Path(__file__).parents[2] / "zh_CN.mo"
    if not os.environ.get("LOCKSTEP_LANG", "").startswith("zh") or not path.exists():
        return gettext.NullTranslations()
    with path.open("rb") as catalogue:
        return gettext.GNUTranslations(catalogue)


_CATALOGUE = _load()


def tr(message: str, *arguments: object) -> str:
    return _CATALOGUE.gettext(message).format(*arguments)
