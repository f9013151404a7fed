"""Training, on a tiny model with random weights."""

import json
import string
from dataclasses import replace
from types import SimpleNamespace

import pytest
from langchain_core.messages import HumanMessage

from vouchgraph.agents.models import MemoryJournal, open_model
from vouchgraph.agents.models.local import convert, weights
from vouchgraph.agents.models.local.vocabulary import Vocabulary
from vouchgraph.core.errors import UsageError
from vouchgraph.core.settings import Settings
from vouchgraph.tools.law.pairs.files import Pair, write_pairs
from vouchgraph.tools.law.training.recipes import Recipe, recipe
from vouchgraph.tools.law.training.run import train

pytest.importorskip("trl")
torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")
learner = pytest.importorskip("vouchgraph.tools.law.training.learner")

WORDS = ["<end>", *string.ascii_lowercase, *string.digits, " "]
SHAPE = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}


def pairs(letters):
    return [
        Pair(
            prompt=f"{letter * (n % 3 + 1)} cites",
            chosen="71",
            rejected=f"{n % 7}{n % 5}",
            corruption="invented",
        )
        for n, letter in enumerate(letters)
    ]


def save_model(folder, config):
    letters = tokenizers.Tokenizer(tokenizers.models.BPE({word: n for n, word in enumerate(WORDS)}, []))
    letters.decoder = tokenizers.decoders.Fuse()
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=letters,
        eos_token="<end>",
        bos_token="<end>",
        chat_template="{{ messages[-1].content }}",
    ).save_pretrained(folder)
    torch.manual_seed(0)
    config.update({"vocab_size": len(WORDS), "eos_token_id": 0, "bos_token_id": 0, "initializer_range": 0.2})
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return Recipe(
        str(folder), epochs=4, batch=4, at_once=4, learning_rate=0.02, beta=0.3, imitation=1, rank=4
    )


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    write_pairs(folder / "pairs" / "train.jsonl", pairs("abcdefghijklmnop"))
    write_pairs(folder / "pairs" / "test.jsonl", pairs("qrstuvwxyz"))
    tiny = save_model(folder / "base", transformers.LlamaConfig(max_position_embeddings=512, **SHAPE))
    result = train(folder / "pairs", folder / "model", tiny)
    return SimpleNamespace(pairs=folder / "pairs", out=folder / "model", recipe=tiny, result=result)


def test_the_model_learns_and_local_answers_with_what_it_learnt(run, monkeypatch):
    scores = run.result.held_out["invented"]
    assert (scores.before < 1, scores.after, scores.reward, run.result.steps) == (True, 1, 1, 16)
    assert (run.out / "adapter" / "adapter_model.safetensors").is_file()
    assert not list(run.out.glob("checkpoints/*"))

    def here(argv, **_):
        # A new interpreter would spend many seconds on its imports.
        convert.convert(*map(str, argv[-2:]))
        return SimpleNamespace(returncode=0)

    monkeypatch.setattr(weights, "subprocess", SimpleNamespace(run=here, DEVNULL=None))
    model = open_model(Settings(model=run.result.model), MemoryJournal(), print)
    assert model.ask("key", [HumanMessage("z cites")], temperature=0, stop=["1"]).text == "7"


@pytest.mark.parametrize("stopped_in", ["step 10 ", "after training"])
def test_a_stopped_run_resumes_to_the_same_weights(run, tmp_path, monkeypatch, stopped_in):
    def stop(line):
        if stopped_in in line:
            raise KeyboardInterrupt

    monkeypatch.setattr(learner, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        train(run.pairs, tmp_path, run.recipe, progress=stop)
    (tmp_path / "checkpoints" / "checkpoint-99").mkdir()  # as a kill during a save leaves it
    lines = []
    assert train(run.pairs, tmp_path, run.recipe, progress=lines.append).held_out == run.result.held_out
    steps = [line.partition(" of")[0] for line in lines if "step" in line]
    assert steps == (["going on from step 9", "step 10"] if "step" in stopped_in else [])
    assert not any("before training" in line for line in lines)
    assert (tmp_path / "model.safetensors").read_bytes() == (run.out / "model.safetensors").read_bytes()


def test_a_run_gives_its_model_early_and_can_still_go_to_its_end(run, tmp_path, monkeypatch):
    def stop(line):
        if "step 10 " in line:
            raise KeyboardInterrupt

    monkeypatch.setattr(learner, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        train(run.pairs, tmp_path, run.recipe, progress=stop)
    assert train(run.pairs, tmp_path, run.recipe, stop=3).steps == 9
    assert train(run.pairs, tmp_path, run.recipe, stop=3, progress=pytest.fail).steps == 9
    assert train(run.pairs, tmp_path, run.recipe).held_out == run.result.held_out
    assert (tmp_path / "model.safetensors").read_bytes() == (run.out / "model.safetensors").read_bytes()


def test_a_finished_run_is_not_repeated_and_no_folder_is_overwritten(run, tmp_path):
    assert train(run.pairs, run.out, run.recipe, progress=pytest.fail) == run.result
    with pytest.raises(UsageError, match="other beta"):
        train(run.pairs, run.out, replace(run.recipe, beta=1))
    with pytest.raises(UsageError, match="other pairs"):
        train(run.pairs / "test.jsonl", run.out, run.recipe)
    with pytest.raises(UsageError, match="holds other files"):
        train(run.pairs, run.pairs, run.recipe)


@pytest.mark.parametrize("family", ["Llama", "Qwen2", "Qwen3", "GPT2"])
def test_margins_are_the_plain_log_probabilities_and_each_family_trains(run, tmp_path, family):
    shape = SHAPE | ({"num_key_value_heads": 1} if "Qwen" in family else {})
    tiny = save_model(tmp_path / "base", getattr(transformers, f"{family}Config")(**shape))
    (tmp_path / "base" / "chat_template.jinja").unlink()
    model = transformers.AutoModelForCausalLM.from_pretrained(tiny.base).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny.base)

    def likelihood(text):
        ids = tokenizer(text, return_tensors="pt")["input_ids"]
        return model(ids).logits[0, :-1].log_softmax(-1).gather(1, ids[0, 1:, None]).sum().item()

    odd = [("a", "b", "c"), ("ab", "c", "cde"), ("abc", "defg", "d"), ("a", "b", "b"), ("a", "bxc", "byc")]
    some = [Pair(prompt=p, chosen=c, rejected=r) for p, c, r in odd]
    plain = [likelihood(p.prompt + p.chosen) - likelihood(p.prompt + p.rejected) for p in some]
    assert learner.Learner(tiny).margins(some) == pytest.approx(plain, abs=1e-3)
    assert train(run.pairs / "train.jsonl", tmp_path / "out", tiny, stop=2).steps == 2
    assert json.loads((tmp_path / "out" / "config.json").read_text())["use_cache"]
    assert Vocabulary(tmp_path / "out").encode([HumanMessage("a")], "")


def test_a_bad_model_or_pair_is_named_and_the_folder_stays_usable(run, tmp_path):
    write_pairs(tmp_path / "long.jsonl", [Pair(prompt="a" * 600, chosen="b", rejected="c")])
    with pytest.raises(UsageError, match="601 tokens"):
        train(tmp_path / "long.jsonl", tmp_path / "out", run.recipe)
    with pytest.raises(UsageError, match="cannot load"):
        train(run.pairs, tmp_path / "out", replace(run.recipe, base=str(run.pairs)))
    assert train(run.pairs, tmp_path / "out", run.recipe, stop=1).steps == 1


def test_held_out_pairs_from_a_decision_that_is_trained_on_are_refused(tmp_path):
    for name in ("train.jsonl", "test.jsonl"):
        write_pairs(tmp_path / name, [Pair(prompt=name, chosen="a", rejected="b", decision="7")])
    with pytest.raises(UsageError, match="decision 7 is in both"):
        train(tmp_path, tmp_path / "out", recipe("small"))


@pytest.mark.parametrize(
    ("preset", "changes"),
    [("huge", {}), ("paper", {"epochs": 0}), ("small", {"beta": float("nan")}), ("small", {"seed": -1})],
)
def test_bad_settings_are_named(preset, changes):
    with pytest.raises(UsageError, match=f"--{next(iter(changes), 'preset')}"):
        recipe(preset, **changes)
