"""The calls into Transformers, PEFT and TRL."""

import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from ....core.errors import UsageError, VouchError
from ..pairs.files import Pair
from .recipes import Recipe
from .sharing import share_openings
from .workspace import Workspace

# Their annotations are too incomplete for a strict check.
datasets, peft, torch, transformers, trl = map(
    import_module, ("datasets", "peft", "torch", "transformers", "trl")
)

CHECKPOINT_SECONDS = 120
_REPORT_STEPS = 10
# `local:` needs a template, and a model that was not tuned for chat has none.
_PLAIN_CHAT = "{% for message in messages %}{{ message.content }}\n\n{% endfor %}"


class Learner:
    """A base model, on the GPU if there is one. `learn` and then `save` turn it into the trained model."""

    def __init__(self, recipe: Recipe) -> None:
        # TRL would report each run to the hub.
        vars(import_module("huggingface_hub.constants"))["HF_HUB_DISABLE_TELEMETRY"] = True
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        datasets.disable_progress_bars()
        self._recipe, self._gpu = recipe, bool(torch.cuda.is_available())
        self.device = "cuda" if self._gpu else "cpu"
        self._half = self._gpu and bool(torch.cuda.is_bf16_supported())
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(recipe.base, trust_remote_code=False)
            self._model = transformers.AutoModelForCausalLM.from_pretrained(
                recipe.base,
                dtype=torch.bfloat16 if self._half else torch.float32,
                use_safetensors=True,
                trust_remote_code=False,
            ).to(self.device)
        except (OSError, ValueError) as error:
            cause = " ".join(str(error).split())[:300]
            raise UsageError(f"cannot load the causal model {recipe.base}: {cause}") from error
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        import_module("trl.trainer.utils").add_fused_lm_head(self._model)
        share_openings(self._model)

    def require_fit(self, pairs: list[Pair]) -> None:
        """Cutting a pair short could cut off the only words in which its sides differ."""
        limit = getattr(self._model.config.get_text_config(), "max_position_embeddings", None)
        for pair in pairs:
            if limit and (length := max(map(len, self._tokens(pair)))) >= limit:
                raise UsageError(
                    f"a pair has {length:,} tokens, and {self._recipe.base} takes {limit:,};"
                    " make pairs with a smaller --before and --after"
                )

    def margins(self, pairs: list[Pair]) -> list[float]:
        """log P(chosen) - log P(rejected), under the model as it now is."""
        margins: list[float] = []
        for first in range(0, len(pairs), self._recipe.at_once):
            chosen, rejected = zip(
                *map(self._tokens, pairs[first : first + self._recipe.at_once]), strict=True
            )
            batch = self._tokenizer.pad(
                {"input_ids": chosen + rejected}, padding_side="right", return_tensors="pt"
            )
            batch = batch.to(self.device)
            labels = batch["input_ids"].masked_fill(batch["attention_mask"] == 0, -100)
            with torch.inference_mode():
                totals = self._model.eval()(**batch, labels=labels, fused_lm_head=True).log_probs.sum(1)
            margins += (totals[: len(chosen)] - totals[len(chosen) :]).tolist()
        return margins

    def _tokens(self, pair: Pair) -> list[list[int]]:
        return self._tokenizer([pair.prompt + pair.chosen, pair.prompt + pair.rejected])["input_ids"]

    def learn(
        self, pairs: list[Pair], workspace: Workspace, stop: int | None, progress: Callable[[str], None]
    ) -> None:
        """Train up to the recipe's end, or to step `stop`."""
        recipe, done = self._recipe, workspace.state["step"]
        if workspace.reached(stop):
            self._model = peft.PeftModel.from_pretrained(self._model, workspace.checkpoint)
            return
        losses = {"sigmoid": 1.0} | ({"sft": recipe.imitation} if recipe.imitation else {})
        settings = trl.DPOConfig(
            output_dir=str(workspace.checkpoints),
            num_train_epochs=recipe.epochs,
            per_device_train_batch_size=recipe.at_once,
            gradient_accumulation_steps=recipe.batch // recipe.at_once,
            learning_rate=recipe.learning_rate,
            warmup_steps=0.05,
            beta=recipe.beta,
            loss_type=list(losses),
            loss_weights=list(losses.values()),
            seed=recipe.seed,
            max_length=None,
            pad_to_multiple_of=None,  # By default a short pair is padded to 128 tokens.
            use_cpu=not self._gpu,
            bf16=self._half,
            activation_checkpointing=self._gpu,
            dataloader_pin_memory=self._gpu,
            save_strategy="no",
            logging_steps=_REPORT_STEPS,
            report_to="none",
            disable_tqdm=True,
        )
        rows = [pair.model_dump(include={"prompt", "chosen", "rejected"}) for pair in pairs]
        trainer = trl.DPOTrainer(
            self._model,
            args=settings,
            train_dataset=datasets.Dataset.from_list(rows),
            processing_class=self._tokenizer,
            peft_config=peft.LoraConfig(
                task_type="CAUSAL_LM", r=recipe.rank, lora_alpha=2 * recipe.rank, target_modules="all-linear"
            ),
            callbacks=[_Keeper(workspace, stop, progress)],
        )
        trainer.train_dataset = trainer.train_dataset.map(_without_ends)
        share_openings(self._model)  # The trainer has put its own forward pass in front.
        trainer.remove_callback(transformers.PrinterCallback)
        if checkpoint := workspace.checkpoint:
            progress(f"going on from step {done:,}")
        try:
            trainer.train(resume_from_checkpoint=checkpoint and str(checkpoint))
        except torch.OutOfMemoryError as error:
            raise VouchError("the GPU is out of memory; take a smaller --base, or shorter pairs") from error
        self._model = trainer.model

    def save(self, folder: Path) -> None:
        """Write the adapter, and the base with the adapter merged in, which loads like any other model."""
        self._model.save_pretrained(folder / "adapter", save_embedding_layers=False)
        self._model = self._model.merge_and_unload()
        self._model.config.use_cache = True
        self._model.save_pretrained(folder)
        self._tokenizer.chat_template = self._tokenizer.chat_template or _PLAIN_CHAT
        self._tokenizer.save_pretrained(folder)


def _without_ends(row: dict[str, list[int]]) -> dict[str, list[int]]:
    """TRL ends each side with the end-of-text token, which would teach the model to stop in mid-sentence."""
    return {side: row[side][:-1] for side in ("chosen_ids", "rejected_ids")}


class _Keeper(transformers.TrainerCallback):
    """Asks for a checkpoint by the clock, since a step may take a second or an hour, and records it."""

    def __init__(self, workspace: Workspace, stop: int | None, progress: Callable[[str], None]) -> None:
        self._workspace, self._stop, self._progress = workspace, stop, progress
        self._saved, self._origin = time.monotonic(), time.process_time() - workspace.state["cpu_seconds"]

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        due = time.monotonic() - self._saved >= CHECKPOINT_SECONDS
        control.should_training_stop |= state.global_step == self._stop
        control.should_save = due or control.should_training_stop

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        spent = time.process_time() - self._origin
        ended = state.global_step >= state.max_steps
        self._workspace.save(step=state.global_step, cpu_seconds=spent, ended=ended, after=[], result=None)
        self._saved = time.monotonic()

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, float], **_: Any) -> None:
        if "loss" in logs:
            self._progress(
                f"step {state.global_step:,} of {state.max_steps:,}: loss {logs['loss']:.3f},"
                f" {logs['rewards/accuracies']:.0%} of these pairs ranked right"
            )
