"""Damages a sound file in ways that are likely to get past its first checks."""

import json
import re

WORD = re.compile(r'"[^"\n]*"|[-+]?\d[\d.]*|\w+')
NUMBERS = [
    *map(str, [0, 1, 2, 3, 7, 8, 9, 16, 17, 33, -1, -2, 0.5, -0.5, 1e-50, 1e9, 1e30, 1e39, 1e299]),
    *map(str, ["1e999", "nan", 255, 1024, 99999, 2**31, -(2**31) - 1, 2**63, 10**30, 10**400]),
]
PIECES = [
    *NUMBERS,
    *" \n\t,;:.-=&*#'\"()[]{}i²٣ñ\x0c\x85\u2028",
    *["", "fixed", "one-to-one", "recurrent", "group 1", "localist", "true", "[]", "9" * 5000],
]
VALUES = [None, True, False, "", "x", "\0", "\ud800", "AAAA", [], {}, [0], [[]], [None], {"": []}]


def mutated(text, luck):
    if text.startswith("{") and luck.random() < 0.8:
        content = json.loads(text)
        for _edit in range(luck.choice([1, 1, 2])):
            _edit_json(content, luck)
        return json.dumps(content).encode()
    for _edit in range(luck.choice([1, 1, 2, 4])):
        text = _edited_text(text or " ", luck)
    data = bytearray(text.encode())
    if data and luck.random() < 0.05:
        data[luck.randrange(len(data))] = luck.randrange(256)
    return bytes(data)


def _edited_text(text, luck):
    lines = text.split("\n")
    row, other = luck.randrange(len(lines)), luck.choice(lines)
    line, place = lines[row], luck.randint(0, len(lines[row]))
    word = luck.choice([*WORD.finditer(line)] or [re.match("", line)])
    before, after = line[: word.start()], line[word.end() :]
    lines[row : row + 1] = luck.choice(
        [
            *[[before + luck.choice(NUMBERS) + after]] * 4,
            [before + luck.choice(WORD.findall(other) or [""]) + after],
            *[[line[:place] + luck.choice(PIECES) + line[place + luck.randrange(3) :]]] * 3,
            [],
            [line, other],
        ]
    )
    return "\n".join(lines)[: luck.randrange(len(text)) if luck.random() < 0.03 else None]


def _edit_json(holder, luck):
    key = luck.choice([*holder] if isinstance(holder, dict) else range(len(holder)))
    value = holder[key]
    if value and isinstance(value, dict | list) and luck.random() < 0.85:
        _edit_json(value, luck)
    elif luck.random() < 0.15:
        del holder[key]
    elif isinstance(value, list) and luck.random() < 0.5:
        value += value[:1]
    elif isinstance(value, bool):
        holder[key] = not value
    elif isinstance(value, str) and luck.random() < 0.5:
        holder[key] = value[: 16 * luck.randrange(1 + len(value) // 16)]
    elif luck.random() < 0.25:
        holder[key] = json.loads(json.dumps(luck.choice(VALUES)))
    else:
        holder[key] = json.loads(luck.choice(NUMBERS).replace("nan", "NaN"))
