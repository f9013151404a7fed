"""Generation: concurrent requests share a batch, which costs little more per step than one request."""

import atexit
import ctypes
import threading
import time
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from ..providers import Progress

LARGEST_BATCH = 8
# Bounds the attention cache: about 6 GB for the embedded model, at 0.4 MB a token.
BATCH_TOKENS = 16384
USUAL_ANSWER = 1024
SHORT_ANSWER = 48
# What a longer prompt has beyond the batch's shortest is read a token at a time.
LARGEST_LENGTH_GAP = 48
GATHER_SECONDS = 0.3
REPORT_SECONDS = 3.0


@dataclass(eq=False)
class Sample:
    """One request. `done` gets True where the text came to its end, and False at `max_tokens`."""

    prompt: list[str]
    temperature: float
    max_tokens: int
    should_stop: Callable[[list[int]], bool]
    tokens: list[int] = field(default_factory=list[int])
    done: Future[bool] = field(default_factory=Future[bool])


def next_batch(waiting: list[Sample]) -> list[Sample]:
    """Choose the oldest request and those that are cheap to run beside it."""
    first = waiting[0]
    peers = [sample for sample in waiting if sample.temperature == first.temperature]
    batch = [sample for sample in peers if sample.prompt == first.prompt]
    if len(batch) == 1:
        batch = [
            sample
            for sample in peers
            if abs(len(sample.prompt) - len(first.prompt)) <= LARGEST_LENGTH_GAP
            and sum(other.prompt == sample.prompt for other in peers) == 1
        ]
    fitting = BATCH_TOKENS // (len(first.prompt) + min(first.max_tokens, USUAL_ANSWER))
    return batch[: max(1, min(fitting, LARGEST_BATCH))]


def patience(batch: list[Sample]) -> int | None:
    """How long the last samples of one prompt may get: their steps cost as much as a full batch's."""
    lengths = [len(sample.tokens) for sample in batch if sample.done.done() and sample.done.result()]
    return max(SHORT_ANSWER, max(lengths) * 3 // 2) if len(lengths) * 4 >= len(batch) * 3 else None


class Engine:
    """Runs a `ctranslate2.Generator` on a thread of its own while there is work."""

    def __init__(self, generator: Any, end_tokens: list[int], progress: Progress) -> None:
        self._generator = generator
        self._end_tokens = end_tokens
        self._progress = progress
        self._lock = threading.RLock()
        self._waiting: list[Sample] = []
        self._worker: threading.Thread | None = None
        self._closed = False

    def generate(self, sample: Sample) -> bool:
        """Fill `sample.tokens`, and return whether the text came to its end."""
        with self._lock:
            self._waiting.append(sample)
            if self._worker is None:
                self._worker = threading.Thread(target=self._work, daemon=True)
                atexit.register(self._drain)
                self._worker.start()
        return sample.done.result()

    def close(self) -> None:
        """Fail every request at its next token, and free the weights, whoever still refers to them."""
        self._closed = True
        with self._lock:
            if self._worker is None:
                self._unload()

    def _unload(self) -> None:
        self._generator.unload_model()
        # glibc would keep the freed gigabytes in an arena that the next session's threads do not use.
        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)

    def _drain(self) -> None:
        # A callback from CTranslate2 into an interpreter that is shutting down would crash it.
        self.close()
        if worker := self._worker:
            worker.join()

    def _work(self) -> None:
        while batch := self._gather():
            failure: Exception = InterruptedError("generation was interrupted")
            try:
                if not self._closed:
                    self._run(batch)
            except Exception as error:
                failure = error
            for sample in batch:
                if not sample.done.done():
                    sample.done.set_exception(failure)

    def _gather(self) -> list[Sample]:
        seen = -1
        while seen != len(self._waiting) and len(self._waiting) < LARGEST_BATCH:
            seen = len(self._waiting)
            time.sleep(GATHER_SECONDS)
        with self._lock:
            if not self._waiting:
                self._worker = None
                atexit.unregister(self._drain)
                if self._closed:
                    self._unload()
                return []
            batch = next_batch(self._waiting)
            self._waiting = [sample for sample in self._waiting if sample not in batch]
            return batch

    def _run(self, batch: list[Sample]) -> None:
        first = batch[0]
        # Hypotheses of one prompt share its forward pass. CTranslate2 has them only when it samples.
        shared = first.temperature > 0 and all(sample.prompt == first.prompt for sample in batch)
        self._progress(f"reading a prompt of {len(first.prompt)} tokens for {len(batch)} sample(s)")
        reported = time.monotonic()

        def on_token(step: Any) -> bool:
            nonlocal reported
            if time.monotonic() - reported >= REPORT_SECONDS:
                reported = time.monotonic()
                finished, written = sum(s.done.done() for s in batch), sum(len(s.tokens) for s in batch)
                self._progress(f"generating: {written} tokens, {finished} of {len(batch)} sample(s) done")
            # Results come back sorted by likelihood, which would bias the first sample; steps do not.
            place: int = step.hypothesis_id if shared else step.batch_id
            return self._closed or self._take(batch[place], step, patience(batch) if shared else None)

        self._generator.generate_batch(
            [first.prompt] if shared else [sample.prompt for sample in batch],
            num_hypotheses=len(batch) if shared else 1,
            max_length=max(sample.max_tokens for sample in batch) + 2 * LARGEST_LENGTH_GAP,
            sampling_topk=50 if first.temperature > 0 else 1,
            sampling_topp=0.95 if first.temperature > 0 else 1,
            sampling_temperature=first.temperature or 1,
            end_token=self._end_tokens,
            include_prompt_in_result=False,
            # CTranslate2 drops its callback on its own thread, and aborts if that frees the generator.
            callback=weakref.proxy(on_token),
        )

    def _take(self, sample: Sample, step: Any, limit: int | None) -> bool:
        """Add a token, and return whether the sample is finished."""
        sample.tokens.append(step.token_id)
        ended = step.token_id in self._end_tokens or sample.should_stop(sample.tokens)
        if ended or step.is_last or len(sample.tokens) >= min(sample.max_tokens, limit or sample.max_tokens):
            sample.done.set_result(ended)
        return sample.done.done()
