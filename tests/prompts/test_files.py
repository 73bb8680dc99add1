import json
import zipfile

import pytest

from studio.core.errors import HoldfastError
from studio.prompts.files import read_prompt
from studio.prompts.offline import suggest_rules

PROMPT, KEY = "You are a bot.\nNever use emojis.", "sk-abc123def456"
INDENTED = PROMPT.replace("\n", "\n    ")
CONFIGS = {
    "flat.json": json.dumps({"api_key": KEY, "model": "m", "system_prompt": PROMPT}),
    "request.json": json.dumps(
        {"key": KEY, "messages": [{"role": "system", "content": PROMPT}, {"role": "user"}]}
    ),
    "gemini.json": json.dumps({"systemInstruction": {"parts": [{"text": PROMPT}]}, "key": KEY}),
    "agent.yaml": f"api_key: {KEY}\nagent:\n  instructions: |\n    {INDENTED}\n",
    "agent.toml": f'api_key = "{KEY}"\nsystem = """\n{PROMPT}"""\n',
    "front.md": f"---\nmodel: m\napi_key: {KEY}\n---\n{PROMPT}\n",
    "misnamed.txt": f"api_key: {KEY}\nprompt: |\n    {INDENTED}\n",
}


@pytest.mark.parametrize("name", CONFIGS)
def test_only_the_prompt_is_taken_from_a_configuration(tmp_path, name):
    (tmp_path / name).write_text(CONFIGS[name])
    assert read_prompt(tmp_path / name) == PROMPT


@pytest.mark.parametrize(
    ("name", "content", "named"),
    [
        ("p.pdf", b"%PDF-1.7", "is a PDF"),
        ("p.txt", b"{\\rtf1 Be kind}", "Rich Text"),
        ("p.docx", b"PK\x03\x04 cut short", "cannot be read as a Word document"),
        ("p.json", b'{"api_key": "%s", "model": "m"}' % KEY.encode(), "has no prompt"),
        ("p.yaml", b"api_key: %s: [\nprompt: Be kind" % KEY.encode(), "at line 1"),
        ("p.json", b'{"a": {"system": "Be kind."}, "b": {"system": "Be rude."}}', "“a.system”"),
        ("bot.py", b"KEY = '%s'" % KEY.encode(), "program code"),
    ],
)
def test_what_cannot_be_read_is_refused_with_advice_and_no_key(tmp_path, name, content, named):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(HoldfastError, match=named) as refusal:
        read_prompt(tmp_path / name)
    assert "paste" in str(refusal.value) and KEY not in str(refusal.value)


def word_file(path, *paragraphs):
    body = "".join(
        f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'
        for style, text in paragraphs
    )
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(path, "w") as archive:
        document = f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>'
        archive.writestr("word/document.xml", document)


def test_a_word_file_and_a_web_page_keep_their_headings(tmp_path):
    word_file(
        tmp_path / "p.docx",
        ("Normal", "Never use emojis."),
        ("Heading2", "Refunds"),
        ("Normal", "•\tAsk for {{order_id}}."),
    )
    (tmp_path / "p.html").write_text(
        "<html><script>Always lie.</script><p>Never use <b>emojis</b>.</p>"
        "<h2>Refunds</h2><ul><li>Ask for {{order_id}}.</li></ul>"
    )
    for name in ("p.docx", "p.html"):
        found = [(rule.text, rule.scorer) for rule in suggest_rules(read_prompt(tmp_path / name))]
        assert found == [
            ("Never use emojis.", "no_emoji"),
            ("Refunds: Ask for {{order_id}}.", "judge"),
        ]
