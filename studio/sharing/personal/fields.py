"""Which columns and JSON fields identify a person, going by their headings and their values."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Literal

Holds = Literal["names", "contact details", "addresses", "credentials", "private details", "notes"]


def _any_of(words: str) -> str:
    return "|".join(each.replace("_", " ?") for each in words.split())


_ROLE = _any_of(
    "customer cust client user end_user member patient student employee guest visitor contact "
    "caller requester sender recipient author owner account_holder card_holder buyer lead person "
    "agent assignee assigned_to rep operator reviewer handled_by created_by submitter "
    "kunde kunden cliente usuario utilisateur benutzer klant 客户 用户 顧客 客戶"
)
_NAME = _any_of("name names nom nombre nome naam navn namn имя 姓名 名前 氏名 名字 이름")
_HEADINGS: dict[Holds, re.Pattern[str]] = {
    "credentials": re.compile(
        _any_of(
            r"pass_(?:word|code|phrase) \bpass$ passwd \bpwd?\b \bpin\b \botp\b \bcv[vc]\b secret$ "
            r"(?:api|access|private|secret)_key (?:access|auth|api|session|refresh)_token\b "
            r"^token$ ^authorization$ cookie security_answer passwort kennwort contrasena senha "
            "mot_de_passe пароль 密码 パスワード"
        )
    ),
    "contact details": re.compile(
        _any_of(
            r"e_mail(?!\s(?:type|opt|verified|sent)) ^mail$ phone(?:_(?:number|no|\d))?$ \btel\b "
            r"^mobile(?:_(?:number|no))?$ \bfax\b telefon correo courriel \bip\b user_name\b "
            r"screen_name \blogin$ телефон 电话 手机 邮箱 電話 メール"
        )
    ),
    "addresses": re.compile(
        _any_of(
            r"address \baddr\b street post(?:al)?_code \bzip\b \bplz\b adresse anschrift "
            r"stra(?:ss|ß)e direccion endereco indirizzo latitude longitude адрес 地址 住所"
        )
    ),
    "private details": re.compile(
        _any_of(
            r"birth \bdob\b \bd\so\sb\b \bborn\b geburt naissance nacimiento nascimento nascita "
            r"рождения 生日 出生 生年月日 \bssn\b social_security passport \biban\b salary "
            r"(?:national|tax)_(?:id|insurance) licen[cs]e_(?:number|no|plate) medical_record "
            r"(?:card|account|policy|nhs)_(?:number|no|num)\b credit_card 身份证"
        )
        + rf"|(?:^| )(?:{_ROLE}|account) ?(?:id|uuid|number|no|nr|nummer|ref|handle)$"
    ),
    "names": re.compile(
        _any_of(
            r"\b(?:first|last|full|given|family|middle|maiden|sur|fore|nick|display|real|f|l)_name "
            r"vorname nachname prenom apellido sobrenome cognome фамилия 姓名 氏名"
        )
        + rf"|(?:^| )(?:{_ROLE})(?: s)? ?(?:{_NAME})$|^(?:{_NAME})(?: \w+)? (?:{_ROLE})$"
        + rf"|^(?:{_NAME})$|^(?:\w+ )?(?:{_ROLE})$"
    ),
    "notes": re.compile(
        _any_of(r"\bnotes?$ \bcomments?$ \bremarks?$ \bmemo\b notiz bemerkung \bnotas?\b 备注")
    ),
}
_BARE_NAME = re.compile(rf"(?:{_NAME})")
_ROLE_WORD = re.compile(rf"\b(?:{_ROLE})s?\b")
_NO_ONE = re.compile(
    r"(?i)|-+|\?|[01]|yes|no|true|false|n/?a|none|null|nan|unknown|anonymous|unassigned|guest|test"
    rf"|bot|ai|assistant|human|system|new|returning|web|{_ROLE}"
)
_WORD = r"[^\W\d_]+(?:['’.-]+[^\W\d_]+)*\.?"
_NAME_SHAPE = re.compile(rf"{_WORD}(?:,? {_WORD}){{0,4}}")
_FREE_TEXT_WORDS = 6


def _plain(heading: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading[:200]).lower()
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", spaced))
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", bare)))


@lru_cache(maxsize=4096)
def by_heading(heading: str) -> Holds | None:
    plain = _plain(heading)
    return next((holds for holds, form in _HEADINGS.items() if form.search(plain)), None)


def is_bare_name(heading: str) -> bool:
    """Which in a tool's answer is as often a product's as a person's."""
    return _BARE_NAME.fullmatch(_plain(heading)) is not None


def names_a_role(heading: str) -> bool:
    return _ROLE_WORD.search(_plain(heading)) is not None


def is_someone(value: str) -> bool:
    """Whether it is more than a placeholder, such as "unknown"."""
    return _NO_ONE.fullmatch(value.strip()) is None


def could_be_a_name(value: str) -> bool:
    return len(value) <= 80 and _NAME_SHAPE.fullmatch(value.strip()) is not None


def of_column(
    heading: str, values: Sequence[str], has_detail: Callable[[str], bool]
) -> Holds | None:
    """`has_detail` says whether a text holds an e-mail address, a phone number or the like."""
    filled = list(filter(is_someone, values))
    if not filled:
        return None
    if holds := by_heading(heading):
        return holds
    distinct = list(dict.fromkeys(filled))
    sample = distinct[:: len(distinct) // 200 + 1]
    if any(map(has_detail, sample)):
        return "private details"
    # A tag that charts are split by has few values. One with many describes single people.
    if 2 * len(distinct) <= len(filled):
        return None
    if 2 * sum(map(_is_full_name, sample)) > len(sample):
        return "names"
    wordy = sum(len(each.split()) >= _FREE_TEXT_WORDS for each in sample)
    return "notes" if 2 * wordy > len(sample) else None


def _is_full_name(value: str) -> bool:
    words = value.split()
    capitalised = all(word[0].isupper() and not word.isupper() for word in (words[0], words[-1]))
    return len(words) > 1 and capitalised and could_be_a_name(value)
