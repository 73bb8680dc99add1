"""The names that people give to columns and fields, each list with the surest first."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

_NOT_A_LETTER = re.compile(r"[\W_]+")


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A name without its case, accents, spaces and punctuation."""
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKD", name.casefold()))


@lru_cache(maxsize=256)
def label(text: str) -> str:
    """An id or a tag, spelled one way whether its accents were stored joined or apart."""
    return unicodedata.normalize("NFC", text.strip())


def words(text: str) -> tuple[str, ...]:
    return tuple(map(plain, text.split()))


_CHATS = words(
    "conversation conv convo chat dialogue dialog thread session ticket case transcript "
    "interaction call gespräch unterhaltung conversación conversa 会话 对话"
)
CONVERSATION_ID = (
    *(chat + end for end in ("id", "uuid", "key", "number", "no", "nr", "ref") for chat in _CHATS),
    *("id" + chat for chat in _CHATS),
    *_CHATS,
)
ID = (*CONVERSATION_ID, *words("id key question_id data_id prompt_id uuid uid"))
MESSAGE_ID = words("message_id msg_id tweet_id comment_id post_id utterance_id id uuid")
PARENT = words(
    "parent parent_id parent_message_id parent_message_uuid parent_uuid parent_comment_id "
    "in_response_to_tweet_id in_reply_to_status_id in_reply_to_id in_reply_to in_response_to "
    "reply_to reply_to_id reply_to_message_id"
)
ROLE = words(
    "role speaker sender_type author_type author_role sender_role speaker_role user_type "
    "participant_type from sender author who sent_by actor participant party side direction "
    "rolle sprecher absender rol remitente locuteur 角色"
)
TEXT = words(
    "text message content message_text message_body message_content body utterance value msg "
    "comment parts nachricht mensaje mensagem texte texto 内容 消息"
)
ORDER = words(
    "message_order message_index message_number message_no sequence seq order position "
    "turn turn_number turn_index turn_no turn_id step timestamp created_at sent_at datetime "
    "date_time message_time created create_time sent ts time date zeit zeitstempel"
)
SYSTEM = words("system_prompt system_message system system_instruction system_instructions")
GROUP = words("group group_id")
USER = words(
    "user_message user_text user_input user_prompt user_query user_turn customer_message "
    "customer_text customer_question prompt question query instruction input user customer human "
    "visitor input_question input_query input_input request frage pregunta 问题 q"
)
FOLLOW_UP = words("pushback follow_up follow_up_question turn challenge rebuttal message")
REPLY = words(
    "assistant_message assistant_reply assistant_response assistant_text agent_reply "
    "agent_response agent_message bot_reply bot_response bot_message model_response model_reply "
    "model_output ai_response actual_output actual_response actual_answer generated_answer "
    "generated_response llm_response llm_output chatbot_response response_text reply_text "
    "response reply answer completion output assistant agent bot gpt ai "
    "chatbot output_answer output_response output_output chosen "
    "reference reference_answer antwort respuesta réponse 回答 a"
)
PEOPLE = words("user customer human visitor assistant agent bot gpt ai chatbot")
"""Beside a list of messages, such a field holds a name."""
_ABOUT = frozenset(
    words(
        "expected reference target gold golden ideal truth correct incorrect rejected guideline "
        "guardrail rule constraint criteria criterion rubric assert assertion reason reasoning "
        "rationale explanation analysis description summary title subject topic note remark "
        "metadata meta info persona profile policy tool function schema score feedback label "
        "annotation category intent tag judge judgment evaluation eval grading review mistake "
        "override violation config setting context scenario goal task error address url link "
        "name template delexed source channel status product department option choice "
        "header time date timestamp created updated csat survey rating "
        "company location signature thema betreff"
    )
)
_WORD = re.compile(r"[^\W\d_][^\W\d_A-Z]+|[A-Z]+(?![a-z])")


@lru_cache(maxsize=4096)
def is_annotation(name: str) -> bool:
    """Whether a field so named tells about a conversation, and is no part of it."""
    parts = [plain(each) for each in _WORD.findall(name)]
    return any(each in _ABOUT or each.removesuffix("s") in _ABOUT for each in parts)


def first_named(names: Iterable[str], wanted: Iterable[str]) -> str:
    """The one of `names` that comes first among the wanted, or ""."""
    spelled = {plain(name): name for name in reversed(list(names))}
    return next((spelled[each] for each in wanted if each in spelled), "")
