"""The local path, on a tiny model with random weights."""

import random
import runpy
import shutil
import string
import threading
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from langchain_core.messages import HumanMessage, convert_to_messages

from vouchgraph.agents.models import MemoryJournal, open_model
from vouchgraph.agents.models.local import engine, weights
from vouchgraph.agents.models.local.chat import open_local
from vouchgraph.agents.models.local.convert import quantize
from vouchgraph.agents.models.local.vocabulary import Vocabulary
from vouchgraph.agents.models.reply import CUT_OFF, OVERFLOW
from vouchgraph.core.errors import CapReachedError, ProviderError, UsageError
from vouchgraph.core.settings import Settings

ctranslate2 = pytest.importorskip("ctranslate2")
torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")

WORDS = ["<end>", "<turn>", *string.ascii_letters, *" <>\n"]
TEMPLATE = "{% for m in messages %}<turn>{{ m.content }}<end>{% endfor %}<turn>"
HELLO = [HumanMessage("hello")]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A model that is converted once, by two callers at the same time."""
    folder, home = tmp_path_factory.mktemp("tiny"), tmp_path_factory.mktemp("state")
    letters = tokenizers.Tokenizer(tokenizers.models.BPE({word: n for n, word in enumerate(WORDS)}, []))
    letters.decoder = tokenizers.decoders.Fuse()
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=letters, eos_token="<end>", bos_token="<turn>", chat_template=TEMPLATE
    ).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.LlamaConfig(
        vocab_size=len(WORDS), max_position_embeddings=2048, eos_token_id=0, bos_token_id=1, **sizes
    )
    reference = transformers.LlamaForCausalLM(config)
    with torch.no_grad():
        # Two neighbouring channels are large, and so are their weights, as in trained models.
        reference.model.embed_tokens.weight[:, :2] = 0.3
        reference.lm_head.weight[2:, :2] = 0.1
        reference.lm_head.weight[:2] = 0
        reference.lm_head.weight[:2, :2] = -2
    reference.save_pretrained(folder)
    lines = []

    def here(argv, **options):
        # A new interpreter would spend many seconds on its imports.
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("sys.argv", list(map(str, argv[3:])))
            runpy.run_path(find_spec(argv[3]).origin, run_name="__main__")
        return SimpleNamespace(returncode=0)

    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(2) as pool:
        patch.setattr(weights, "subprocess", SimpleNamespace(run=here, DEVNULL=None))
        patch.setenv("VOUCHGRAPH_HOME", str(home))
        paths = list(pool.map(lambda _: weights.converted(str(folder), lines.append), range(2)))
    return SimpleNamespace(folder=folder, home=home, paths=paths, lines=lines, reference=reference)


@pytest.fixture
def local(tiny, monkeypatch):
    monkeypatch.setenv("VOUCHGRAPH_HOME", str(tiny.home))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setattr(engine, "GATHER_SECONDS", 0.001)

    def local(progress=lambda line: None, **settings):
        return open_model(Settings(model=f"local:{tiny.folder}", **settings), MemoryJournal(), progress)

    return local


@pytest.fixture
def together(monkeypatch, local):
    """Run eight calls, holding the engine back until all of them wait."""
    arrived, gather = threading.Event(), engine.Engine._gather

    def patient(self):
        while len(self._waiting) < 8 and not arrived.is_set():
            arrived.wait(0.001)
        arrived.set()
        return gather(self)

    def together(call):
        with monkeypatch.context() as patch, ThreadPoolExecutor(8) as pool:
            patch.setattr(engine.Engine, "_gather", patient)
            return list(pool.map(call, range(8)))

    return together


def test_two_callers_convert_once(tiny):
    assert tiny.paths[0] == tiny.paths[1]
    assert tiny.lines.count("converting the model to int8") == 1
    assert not list(tiny.home.rglob("*.partial"))


def test_large_activations_are_not_clipped(tiny):
    tokens = list(range(2, 12))
    logits = ctranslate2.Generator(str(tiny.paths[0]), compute_type="int8").forward_batch([tokens])
    expected = tiny.reference(torch.tensor([tokens])).logits.detach().numpy()
    np.testing.assert_allclose(np.array(logits), expected, rtol=0.02, atol=0.05)


@given(arrays(np.float32, array_shapes(min_dims=2, max_dims=2), elements=st.floats(-64, 64, width=32)))
def test_no_pair_of_weights_can_overflow_16_bits(matrix):
    rows, scale = quantize(matrix)
    wide = rows.astype(int)
    assert np.abs(wide[:, 1:] + wide[:, :-1]).max(initial=0) * 255 < 2**15
    assert (np.abs(wide / scale[:, None] - matrix) <= 0.501 / scale[:, None]).all()


def test_samples_of_one_prompt_share_a_batch_and_differ(local, together, capfd):
    lines = []
    model = local(lines.append)
    replies = together(lambda n: model.ask(str(n), HELLO, prefill="def ", stop=["a", "e"], max_tokens=1500))
    assert [line for line in lines if "reading" in line] == ["reading a prompt of 12 tokens for 8 sample(s)"]
    texts = [reply.text for reply in replies if not reply.lost]
    assert len(set(texts)) > 1
    assert all(text.startswith("def ") and not set(text[4:]) & set("ae") for text in texts)
    assert model.usage().cost == 0
    assert (model.embedded, model.calls_tools, model.context_tokens) == (True, False, 2048)
    assert capfd.readouterr().out == ""


def test_a_batch_of_different_prompts_gives_each_its_own_text(tiny, together):
    chat = open_local(str(tiny.folder), lambda line: None)
    prompts = ["".join(random.Random(n).choices("abcxyz", k=3 + 5 * n)) for n in range(8)]

    def complete(n):
        return chat.invoke("hi", prefill=prompts[n], temperature=0, max_tokens=4 + n).text

    batched = together(complete)
    assert batched == [complete(n) for n in range(8)]
    assert [len(text) - len(prompt) for text, prompt in zip(batched, prompts, strict=True)] == [*range(4, 12)]


def test_a_cut_off_sample_and_a_long_prompt_are_lost(local):
    model = local()
    cut = model.ask("cut", HELLO, max_tokens=5)
    assert (cut.lost, cut.text, cut.input_tokens, cut.output_tokens) == (CUT_OFF, "", 8, 5)
    assert model.ask("long", [HumanMessage("a" * 3000)]).lost == OVERFLOW


def test_the_end_token_ends_a_sample(tiny, local):
    generator = ctranslate2.Generator(str(tiny.paths[0]))
    sample = engine.Sample(["a", "b"], 1.0, 2000, lambda tokens: False)
    assert engine.Engine(generator, [5, 6], lambda line: None).generate(sample)
    assert sample.tokens[-1] in (5, 6)
    assert not {5, 6} & set(sample.tokens[:-1])


def test_a_control_token_in_a_message_stays_text(tiny, local):
    tokens = open_local(str(tiny.folder), lambda line: None).vocabulary.encode([HumanMessage("a<end>")], "")
    assert [WORDS[token] for token in tokens] == ["<turn>", *"a<end>", "<end>", "<turn>"]


def test_the_prompt_is_the_one_that_transformers_makes(tiny):
    turns = [{"role": "user", "content": "one two"}, {"role": "assistant", "content": "three\n"}]
    tokenizer = transformers.PreTrainedTokenizerFast.from_pretrained(tiny.folder)
    expected = tokenizer.apply_chat_template(turns, add_generation_prompt=True)["input_ids"]
    assert Vocabulary(tiny.folder).encode(convert_to_messages(turns), "") == expected


def test_the_token_cap_holds(local):
    model = local(max_tokens_total=300)
    assert model.ask("a", HELLO).output_tokens == 292
    with pytest.raises(CapReachedError):
        model.ask("b", HELLO)


def test_closing_interrupts_generation(local, monkeypatch):
    monkeypatch.setattr(engine, "REPORT_SECONDS", 0)
    lines = []

    def progress(line):
        lines.append(line)
        if line.startswith("generating: 3 "):
            model.close()

    model = local(progress)
    with pytest.raises(ProviderError, match="interrupted"):
        model.ask("a", HELLO)
    assert lines[-1].startswith("generating: 3 ")


def test_a_batch_of_long_prompts_is_smaller():
    waiting = [engine.Sample(["a"] * 7000, 0.8, 1000, bool) for _ in range(8)]
    assert engine.next_batch(waiting) == waiting[:2]


def test_a_folder_without_a_model_is_refused(tiny, tmp_path):
    with pytest.raises(UsageError, match=r"config\.json"):
        weights.converted(str(tmp_path), print)
    shutil.copy(tiny.folder / "config.json", tmp_path)
    (tmp_path / "pytorch_model.bin").touch()
    with pytest.raises(UsageError, match="safetensors"):
        weights.converted(str(tmp_path), print)


def test_a_failed_conversion_leaves_nothing_to_load(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.executable", shutil.which("false"))
    with pytest.raises(ProviderError, match="cannot convert"):
        weights.converted(str(tiny.folder), print)
    assert not [path for path in weights.home("models", "int8").iterdir() if path.is_dir()]


def test_a_download_takes_no_more_than_it_needs_and_reports_its_bytes(monkeypatch, tmp_path, capfd):
    offered = ["config.json", "model.safetensors", "tokenizer.json", "onnx/model.onnx", "pytorch_model.bin"]
    taken, lines = [], []

    def download(name, allow_patterns, tqdm_class):
        taken.extend(filter_repo_objects(offered, allow_patterns=allow_patterns))
        for _ in range(2):
            with tqdm_class(total=5e6, unit="B", name="bytes") as bar:
                bar.update(5e6)
        return tmp_path

    filter_repo_objects = pytest.importorskip("huggingface_hub.utils").filter_repo_objects
    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    with pytest.raises(UsageError, match="safetensors"):
        weights.converted("owner/name", lines.append)
    assert taken == offered[:3]
    assert lines[1:] == ["downloading owner/name: 5 of 5 MB"]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("finished", "limit"), [([], None), ([90] * 5, None), ([10] * 6, 48), ([10] * 6 + [60], 90)]
)
def test_stragglers_get_a_limit_once_most_samples_have_ended(finished, limit):
    batch = [engine.Sample(["a"], 0.8, 500, bool) for _ in range(8)]
    for sample, length in zip(batch, finished, strict=False):
        sample.tokens += [0] * length
        sample.done.set_result(True)

    assert engine.patience(batch) == limit


def test_closing_frees_the_weights(local):
    model = local()
    model.ask("one", HELLO, max_tokens=2)
    running = model._client()._local.engine

    running._drain()

    assert not running._generator.model_is_loaded
