"""PostgreSQL's ways to ask the time, rewritten as calls of our functions. Text, names and comments stay."""

import re

SCHEMA = "twentyfold_clock"
_KEYWORDS = {
    "current_timestamp": "timestamptz",
    "current_date": "date",
    "current_time": "timetz",
    "localtimestamp": "timestamp",
    "localtime": "time",
}
_FUNCTIONS = "now|transaction_timestamp|statement_timestamp|clock_timestamp|timeofday|age"
_TODAY = f"{SCHEMA}.current_date()"
_WORDS = {"now": f"{SCHEMA}.now()", "today": _TODAY, "tomorrow": f"({_TODAY} + 1)", "yesterday": f"({_TODAY} - 1)"}
_WORD = "|".join(_WORDS)
_TYPE = r"(?:date|timestamptz|timestamp(?:\s+with(?:out)?\s+time\s+zone)?)"
_CAST_TYPE = r"(?:date|time(?:stamp)?(?:tz)?)"
_NAME = r"[\w$\x80-\U0010ffff]"
_PARTS = re.compile(
    rf"""
    --[^\n]* | /\*.*?\*/
    | (?:"?pg_catalog"?\s*\.\s*)?(?P<quote>"?)(?P<function>{_FUNCTIONS})(?P=quote)(?=\s*\()
    | (?:\.\s*)?"[^"]*"
    | (?P<type>{_TYPE})\s*'(?P<typed>{_WORD})'
    | '(?P<cast>{_WORD})'(?=(?:::text\))?\s*::\s*{_CAST_TYPE}(?!{_NAME}))
    | (?P<opening>CAST\s*\(\s*)'(?P<inner>{_WORD})'(?=\s*AS\s+{_CAST_TYPE}(?!{_NAME}))
    | (?P<text>E'(?:[^'\\]|\\.|'')*+' | '[^']*')
    | (?P<tag>\$(?:[^\W\d]\w*)?\$)(?P<body>.*?)(?P=tag)
    | (?P<keyword>{"|".join(_KEYWORDS)})(?!{_NAME})(?P<precision>\s*\(\s*\d+\s*\))?
    | (?:\.\s*|AS\s+(?=current_|localtime))?{_NAME}+
    """,
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_HINT = re.compile(rf"{_WORD}|current_[dt]|localtime|_timestamp|timeofday|age\s*\(", re.IGNORECASE)
_HAS_CODE = re.compile(r"\s*(?:DO|CREATE\s+(?:OR\s+REPLACE\s+)?(?:FUNCTION|PROCEDURE))\b", re.IGNORECASE)


def on_task_clock(sql: str, *, in_code: bool = False) -> str:
    """The same SQL, on the task's clock. What stands between $$ is code only in a function or a DO block."""
    if not _HINT.search(sql):
        return sql
    has_code = in_code or bool(_HAS_CODE.match(sql))

    def rewritten(part: re.Match[str]) -> str:
        if part["typed"]:
            return f"CAST({_WORDS[part['typed'].lower()]} AS {part['type']})"
        if part["cast"]:
            return _WORDS[part["cast"].lower()]
        if part["inner"]:
            return part["opening"] + _WORDS[part["inner"].lower()]
        if part["function"]:
            return f"{SCHEMA}.{part['function']}"
        if part["keyword"]:
            call = f"{SCHEMA}.{part['keyword']}()"
            return (
                f"CAST({call} AS {_KEYWORDS[part['keyword'].lower()]}{part['precision']})"
                if part["precision"]
                else call
            )
        if part["tag"] and has_code:
            return f"{part['tag']}{on_task_clock(part['body'], in_code=True)}{part['tag']}"
        return part[0]

    return _PARTS.sub(rewritten, sql)


def hides_a_clock(code: str) -> bool:
    """Whether a function may ask the time in text: in SQL that it runs with EXECUTE, or as a 'now' with no cast."""
    texts = [part["text"].strip("'") for part in _PARTS.finditer(code) if part["text"]]
    runs_text = re.search(r"\bEXECUTE\b", code, re.IGNORECASE)
    return any(text.lower() == "now" or (runs_text and on_task_clock(text) != text) for text in texts)
