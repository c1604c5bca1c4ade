"""`saved` claims only what routing did. Output is $10 a million on Sonnet, $20 on Opus, $40 on Fable."""

import shutil

import pytest

from tests.cost.lines import FABLE, HAIKU, OPUS, Chat, M, boundary, call, reply, report, usage, user
from tests.support.profile import write_json


def before_install(profile, model):
    write_json(profile.home / "installed.json", {"previous_model": model})


def saved(chat):
    """The statusline's verdict, once the report has been seen to agree."""
    verdict = next((part for part in chat.line().split(" | ") if part.startswith(("saved", "extra"))), None)
    usd = float(verdict.split()[1][1:]) * (1 if verdict.startswith("saved") else -1) if verdict else 0
    assert report(chat.profile)["totals"]["saved_usd"] == pytest.approx(usd, abs=0.0051)
    return verdict


@pytest.fixture
def delegated(chat):
    """$10 of Sonnet, and $0.80 of Fable in the agent that a directive named."""
    chat.add(user("go"), reply("m1", out=M)).routed({FABLE: 5})
    chat.agent("a", reply("m2", FABLE, at=9, out=20_000), agentType="heavy-task-fable")
    return chat


@pytest.mark.parametrize(
    ("previous", "verdict"),
    [
        ("sonnet", "extra $0.60 vs sonnet"),
        ("opusplan", "extra $0.60 vs sonnet"),
        ("Opus[1m]", "saved $9.60 (47% vs opus)"),
        ("default", "saved $9.60 (47% vs opus)"),
        (None, "saved $9.60 (47% vs opus)"),
        ("claude-opus-4-8", "saved $14.70 (58% vs opus-4-8)"),
        ("some-other-model", None),
    ],
)
def test_the_baseline_is_the_model_before_the_install(delegated, previous, verdict):
    before_install(delegated.profile, previous)
    assert saved(delegated) == verdict


def test_a_configured_baseline_comes_first(delegated):
    assert saved(delegated).endswith("vs opus)")
    delegated.profile.configure(statusline={"savings_baseline": "sonnet"})
    assert saved(delegated) == "extra $0.60 vs sonnet"


def test_a_model_chosen_for_the_conversation_is_its_baseline(chat):
    chat.add(reply("m1", HAIKU, out=M), reply("m2", OPUS, at=9, out=M)).routed({OPUS: 5}, base=HAIKU)
    assert saved(chat) == "extra $19.50 vs haiku-5-5"


def test_two_models_are_no_saving_unless_routing_moved_one(chat):
    assert saved(chat.add(reply("m1", out=M), reply("m2", FABLE, out=1000))) is None


def test_a_directive_that_was_ignored_saves_nothing(chat):
    assert saved(chat.add(reply("m1", FABLE, out=1000), reply("m2", at=9, out=M)).routed({FABLE: 5})) is None


def test_an_agent_that_ran_on_its_parents_model_is_no_move(chat):
    chat.add(reply("m1", out=M)).routed({FABLE: 5})
    chat.agent("a", reply("m2", at=9, out=M), agentType="heavy-task-fable", model="fable")
    assert saved(chat) is None


def test_the_cache_rewrites_of_a_switch_and_its_return_are_charged(chat):
    there, back = reply("m2", FABLE, at=9, long=M), reply("m3", at=19, long=M)
    chat.add(reply("m1", long=M), there, back).routed({FABLE: 5})
    # Paid 4 + 16 + 4. Opus would have written once, for 8, and read twice, for 0.20.
    assert saved(chat) == "extra $15.60 vs opus"
    assert report(chat.profile)["totals"]["switch_miss_usd"] == 19.6


@pytest.mark.parametrize("between", [user("later", at=4000), boundary()], ids=["expired", "compacted"])
def test_a_cache_that_was_lost_anyway_is_not_charged(chat, between):
    at = 4001 if between["type"] == "user" else 9
    chat.add(reply("m1", long=M), between, reply("m2", FABLE, at=at, long=M)).routed({FABLE: 5})
    assert saved(chat) == "extra $4.00 vs opus"


def test_a_long_reply_does_not_hide_that_the_cache_was_warm(chat):
    chat.add(reply("m1", short=M), user("hard", at=200), reply("m2", FABLE, at=700, short=M)).routed({FABLE: 200})
    assert saved(chat) == "extra $7.30 vs opus"


def test_a_delegated_agents_cold_start_is_charged(chat):
    before_install(chat.profile, "sonnet")
    chat.add(reply("m1", out=M)).routed({FABLE: 5})
    chat.agent("a", reply("m2", FABLE, at=9, short=M), agentType="heavy-task-fable")
    assert saved(chat) == "extra $9.90 vs sonnet"


def test_a_cache_that_runs_out_while_a_delegated_agent_works_is_charged(chat):
    before_install(chat.profile, "sonnet")
    chat.add(user("go"), reply("m1", at=6, short=M), reply("m3", at=900, short=M)).routed({FABLE: 5})
    assert saved(chat) is None
    chat.agent("a", reply("m2", FABLE, at=800, out=10_000), agentType="heavy-task-fable")
    assert saved(chat) == "extra $2.60 vs sonnet"


def test_second_opinions_are_charged(delegated):
    assert saved(delegated).startswith("saved $9.60")
    assert saved(delegated.routed({FABLE: 5}, judge_usd=0.25)).startswith("saved $9.35")


def test_a_second_opinion_that_moved_nothing_shows_in_the_report(chat):
    chat.add(reply("m1", out=M)).routed({}, judge_usd=0.25)
    assert (
        "Routing has moved nothing in these conversations. Second opinions cost $0.25."
        in chat.profile.cli("report").stdout
    )


def test_models_that_claude_or_the_user_chose_are_neither_credit_nor_blame(delegated):
    chat, expected = delegated, "saved $9.60"
    chat.agent("custom", reply("c", at=9, out=M), agentType="my-reviewer", model="claude-sonnet-5")
    chat.agent("old-explore", reply("e", at=9, out=M), agentType="Explore")
    chat.agent("named", reply("n", FABLE, at=9, out=M), agentType="general-purpose", toolUseId="t7", model="fable")
    assert chat.segment("extra")  # until the call that named the model reaches the transcript
    chat.add(reply("m3", at=8, fresh=1, block=call("Agent", "t7", model="fable")), reply("m3", at=8, fresh=1))
    chat.add(reply("by-hand", HAIKU, at=20, out=M))
    chat.add(reply("m4", at=30, fresh=1, iterations=[{"type": "advisor_message", "model": FABLE, **usage(out=M)}]))
    assert saved(chat).startswith(expected)


def test_an_agent_that_inherits_would_have_run_on_the_baseline(delegated):
    delegated.agent("b", reply("m3", at=9, out=M), agentType="general-purpose", model="inherit")
    assert saved(delegated).startswith("saved $19.60")


def test_a_routed_model_without_a_rate_silences_it(delegated):
    assert saved(delegated.add(reply("m3", "claude-fable-9", at=20, out=M))) is None


def test_the_report_remembers_a_saving_after_all_else_is_gone(delegated):
    profile = delegated.profile
    before_install(profile, "sonnet")
    assert "Routing added $0.60 vs sonnet in 1 conversation" in profile.cli("report").stdout
    before_install(profile, None)
    for folder in (profile.home / "state", profile.home / "cache", profile.config_dir / "projects"):
        shutil.rmtree(folder)
    assert "Routing added $0.60 vs sonnet in 1 conversation" in profile.cli("report").stdout


def test_a_fork_does_not_take_the_saving_from_its_original(delegated):
    Chat(delegated.profile, "a-fork").add(reply("m1", out=M))
    assert saved(delegated).startswith("saved $9.60")
