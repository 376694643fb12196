"""Tells which names a note itself says are gone, as in "`old.py` was removed".

The words have to be about the name. "`purge.py` removes old rows" and "we removed the retry from
`api.py`" both say that the file is there.
"""

import re
from collections.abc import Sequence

from vault_tool.upkeep.staleness.mentions import Mention

_NAME = "§"
"""Stands for each name while a line is read."""
_DID = (
    r"(?:removed|deleted|dropped|eliminated|renamed|moved|relocated|replaced|superseded|retired"
    r"|archived|(?:taken|took|ripped) out)"
)
_GONE = rf"(?:{_DID}|gone|obsolete|split (?:up )?into|(?:merged|folded|inlined) into)"
_THING = (
    r"(?:files?|folders?|director(?:y|ies)|dirs?|modules?|scripts?|packages?|components?"
    r"|functions?|methods?|class(?:es)?|helpers?|constants?|flags?|settings?|tests?|config|wrapper)"
)
_AND = r"(?:\s*[,/&+]\s*|,? (?:and|or) )"
_ADVERB = r"(?:now|since|later|then|just|already|long|all|both|itself|\w+ly)"
_BE = r"(?:was|were|is|are|been|being|got)"
_FILLERS = rf"(?:(?:{_ADVERB}|{_BE}|has|have|had) )*"
_IS_GONE = (
    rf"{_FILLERS}(?:{_BE} (?:{_ADVERB} )*{_GONE}"
    # Without "was", an object may follow, as in "`a.py` deleted the rows".
    rf"|{_GONE}(?! (?!(?:to|in|into|on|by|with|as|out|when|after|during|last|and)\b)[\w{_NAME}])"
    r"|(?:no longer|(?:does|do|did)(?: not|n['’]t)) exists?|(?:went|goes|going) away"
    r"|no longer (?:there|present|used|in use|in the)|used to (?:be|exist|live)|no more"
    rf"|(?:became|now(?: called| lives)?(?: at| in)?) (?={_NAME}))(?!(?<=\w)\w)"
)
_LATER_ON = rf"[^{_NAME}]{{0,80}}?"
_NEW_CLAUSE = r"(?:[.;:,(—–] ?|\b(?:and|but|because|since|as|until|before) )"
_PRONOUN = rf"(?:it|this|that|which|they|both|(?:the|this|that) {_THING})"
_WORD_OF_A_NOUN = r"(?!(?:from|in|inside|of|to|into|at|on|for|with|by|and|or|so|that|as)\b)[\w-]+"

_SAID_AFTER = re.compile(
    # "`a.py` and its tests were removed."
    rf"(?i)(?:{_AND}{_NAME})*(?: {_THING})?(?: and its \w+)?(?: \([^()]*\))?[ ,:()—–-]*{_IS_GONE}"
    # "`a.py` had the parser. It was removed."
    rf"|{_LATER_ON}{_NEW_CLAUSE}(?:{_PRONOUN} )?{_IS_GONE}"
    # "`a.py` had the parser, but we removed it."
    rf"|{_LATER_ON}\b(?:we|I)(?:['’]ve)? {_FILLERS}{_GONE} (?:it|them)\b"
)
_SAID_BEFORE = re.compile(
    # "We removed the old importer (`a.py`)."
    rf"(?i)(?:\b{_DID} (?:the|our)(?: {_WORD_OF_A_NOUN}){{1,3}} \(?"
    # "Removed `b.py` and `a.py`", "formerly in `a.py`".
    rf"|(?:\b(?:{_DID}|renamed from|(?:removal|deletion|rid) of|former|no more|there is no"
    r"|git (?:rm|mv)|replaces"
    r"|(?:formerly|previously|no longer|used to|(?<=\()was)(?: \w+)?(?: (?:in|at|as))?)\b:?"
    rf"(?: (?:the|both|old|legacy|unused|dead|{_THING}))*|~~) ?)(?:{_NAME}{_AND})*$"
)
_SUPPOSED = re.compile(r"(?i)\b(?:if|when|whenever|once|unless|until) (?:the )?$")
# "Moved the parser from `a.py` to `b.py`."
_MOVED_FROM = re.compile(r"(?i)\b(?:moved|renamed|relocated|migrated)\b[^.;]* from $")
_TO = re.compile(r" (?:to|into) ")
_HEADS_A_LIST = re.compile(rf"(?i)#* ?(?:\w+ ){{0,4}}{_GONE}(?: \w+){{0,3}}:?")
_IN_OTHER_LANGUAGES = re.compile(
    r"(?i)\b(?:wurden?|ist|sind)\b.*\b(?:entfernt|gelöscht|umbenannt|verschoben)|gibt es nicht mehr"
    r"|\b(?:удал[её]н|переименован|перемещ[её]н|перенес[её]н)[аоы]?\b|больше не существует"
    r"|已经?被?(?:删除|刪除|移除|重命名|移动|移至)|(?:删除|刪除|移除)了"
    r"|(?:削除|廃止|移動|リネーム)(?:済|され[たま]|した|しました)|(?:삭제|제거|이동)(?:됨|되었|됐|했)"
    r"|\b(?:fue|ha sido|foi) (?:eliminad|borrad|renombrad|removid|movid)"
    r"|été (?:supprimé|renommé|déplacé)"
)
_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+\.) ")
_WRAPPED_LINE = re.compile(r"(?<=[\w`,])\n[ \t]*(?=[a-z`(])")
_DECORATION = re.compile(rf"[`*\"“”]|(?<={_NAME})(?:\(\)|:[\d:-]+|#L\d+)")
_NEAR = 200  # characters on each side of a name


def said_to_be_gone(text: str, mention: Mention, others: Sequence[Mention]) -> bool:
    """Whether the words around one mention say that it is gone. ``others`` are all in the text."""
    start, end = max(0, mention.start - _NEAR), mention.end + _NEAR
    before = _plain(text, start, mention.start, others).rpartition("\n")[2]
    after = _plain(text, mention.end, end, others).partition("\n")[0]
    before = re.sub(r"[\w./~@-]*[./]$", "", before)  # a part of this name, such as `./` or `Cart.`
    after = re.sub(r"^(?:\(.*?\)|:[\d:-]+|#L\d+)", "", after)
    after = re.sub(r"(?i)\b(it|that|they)['’](?:s|re)\b", r"\1 is", after)
    if _SUPPOSED.search(before):
        return False
    if _SAID_AFTER.match(after) or _SAID_BEFORE.search(before):
        return True
    if _MOVED_FROM.search(before) and _TO.match(after):
        return True
    sentence = re.split(r"[.;!?] |。", before)[-1] + re.split(r"[.;!?] |。", after)[0]
    if _IN_OTHER_LANGUAGES.search(sentence):
        return True
    return not _LIST_ITEM.sub("", before, count=1) and _is_in_a_list_of_removals(text, mention)


def _plain(text: str, start: int, end: int, mentions: Sequence[Mention]) -> str:
    """Return a part of the text with a sign for each name, and without its markup."""
    parts = []
    for mention in mentions:
        if start <= mention.start and mention.end <= end and " " not in mention.name:
            parts += [text[start : mention.start], _NAME]
            start = mention.end
    parts.append(text[start:end])
    return _DECORATION.sub("", _WRAPPED_LINE.sub(" ", "".join(parts)))


def _is_in_a_list_of_removals(text: str, mention: Mention) -> bool:
    *earlier_lines, own_line = text[: mention.start].split("\n")
    if not _LIST_ITEM.match(own_line):
        return False
    for line in reversed(earlier_lines):
        if line.strip() and not _LIST_ITEM.match(line):
            return bool(_HEADS_A_LIST.fullmatch(_DECORATION.sub("", line).strip()))
    return False
