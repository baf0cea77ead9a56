"""Keep users' text from being read as HTML or as Vega's code.

Altair writes a chart into a `<script>` element as JSON, and does not escape it. The text is made
harmless inside the chart itself, so that it stays harmless in any chart that is built from it.
"""

import re

WORD_JOINER = "\u2060"

# Inside a script, an HTML parser reacts to these three sequences and to nothing else.
_MARKUP = re.compile(r"<(?=!--|/?script)", re.IGNORECASE)

# Even in quotes, Vega reads "if" and the properties of every JavaScript object as variables.
_RESERVED = re.compile(
    r"if|constructor|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|to(Locale)?String|valueOf"
    r"|__\w+__"
)


def escaped(text: str) -> str:
    """Text that looks the same, with an invisible character wherever it could be misread."""
    if _RESERVED.fullmatch(text):
        return text + WORD_JOINER
    return _MARKUP.sub(f"<{WORD_JOINER}", text)
