from studio.workspace import Content, Conversation, Model, Plan, Rule, RuleSet, Scope, Setup, Turn


def cautions(workspace, spec, *rules):
    name = workspace.datasets.unused_name("d")
    workspace.datasets.add(name, Content([Conversation("c", (Turn("a", "b"),))], RuleSet(rules)))
    plan = Plan((Setup("A", workspace.models.resolve(spec)),))
    return " ".join(workspace.runs.estimate(name, plan).cautions)


def test_a_rule_that_gives_way_to_a_misspelt_one_is_named_before_the_run(workspace):
    plain = Rule("plain", "No emoji", "no_emoji")
    short = Rule("short", "Short", "length", {"at_most": 5}, Scope(overridden_by=("plain",)))
    assert cautions(workspace, "recorded", plain, short) == ""
    assert "“short”: It gives way to the rule “plain”" in cautions(workspace, "recorded", short)


def test_recorded_replies_that_would_be_their_own_right_answers_are_named(workspace, chat_server):
    itself = Rule("close", "Stay close", "chrf")
    assert "100%" in cautions(workspace, "recorded", itself)
    assert "100%" not in cautions(workspace, chat_server.spec(), itself)
    assert cautions(workspace, "recorded", Rule("x", "X", "chrf", {"references": ["c"]})) == ""


def test_a_reworded_prompt_that_would_replace_different_ones_is_named(workspace, chat_server):
    model = workspace.models.resolve(chat_server.spec())
    for name, prompts in (("same", "aa"), ("different", "ab")):
        chats = [Conversation(str(n), (Turn("Hi"),), each) for n, each in enumerate(prompts)]
        workspace.datasets.add(name, Content(chats))

    def warned(dataset, system):
        estimate = workspace.runs.estimate(dataset, Plan((Setup("A", model, system=system),)))
        return any("replaces each" in caution for caution in estimate.cautions)

    assert warned("different", "Be brief.")
    assert not warned("different", None) and not warned("same", "Be brief.")


def test_a_key_that_no_keychain_keeps_is_said_to_last_until_quitting(workspace, chat_server):
    workspace.datasets.add("one", Content([Conversation("c", (Turn("Hi"),))]))
    model = workspace.models.add(Model("Mine", "api", "fake", (chat_server.url,)), "sk-123")
    cautions = workspace.runs.estimate("one", Plan((Setup("A", model),))).cautions
    assert any("lasts until you quit" in caution for caution in cautions)
