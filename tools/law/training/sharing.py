"""Reading a pair's common opening once, which nearly halves the work and changes no result."""

from importlib import import_module
from typing import Any

torch = import_module("torch")

# These take any attention mask and any positions. Other models read each side whole.
_FAMILIES = ("llama", "qwen2", "qwen3")


def share_openings(model: Any) -> None:
    """Wrap the forward pass that TRL gave `model`. A batch has chosen rows, and then rejected ones."""
    if model.config.model_type not in _FAMILIES or getattr(model.config, "sliding_window", None):
        return
    whole = model.forward

    def forward(*args: Any, **given: Any) -> Any:
        if not given.get("fused_lm_head"):
            return whole(*args, **given)
        ids, labels = given["input_ids"], given["labels"][:, 1:]
        places, sees = _layout(ids.tolist(), given["attention_mask"].sum(1).tolist())
        places, sees = places.to(ids.device), sees.to(ids.device)
        used = places >= 0

        def packed(values: Any) -> Any:
            row = values.new_zeros(len(sees))
            row[places[used]] = values[used]
            return row[None]

        outputs = whole(
            input_ids=packed(ids[:, :-1]),
            shift_labels=packed(labels),
            position_ids=packed(torch.arange(places.shape[1], device=ids.device).expand_as(places)),
            attention_mask=torch.where(sees, 0, torch.finfo(model.dtype).min).to(model.dtype)[None, None],
            fused_lm_head=True,
        )
        for name, values in list(outputs.items()):
            if values.dim() == 2:
                outputs[name] = values[0, places].masked_fill(~used, 0)
        return outputs

    model.forward = forward


def _layout(rows: list[list[int]], lengths: list[int]) -> tuple[Any, Any]:
    """Each token's place in one packed row, or -1; and which places each place attends to.

    A row's last token predicts nothing, and a token is shared only if the one that it predicts is too.
    """
    half, size = len(rows) // 2, 0
    places = torch.full((len(rows), len(rows[0]) - 1), -1)
    for row, length in enumerate(lengths):
        shared = 0
        if row >= half:
            twin, most = row - half, min(length, lengths[row - half]) - 1
            while shared < most and rows[row][shared : shared + 2] == rows[twin][shared : shared + 2]:
                shared += 1
            places[row, :shared] = places[twin, :shared]
        places[row, shared : length - 1] = torch.arange(size, size + length - 1 - shared)
        size += length - 1 - shared
    sees = torch.zeros((size, size), dtype=torch.bool)
    for own in places:
        own = own[own >= 0]
        sees[own[:, None], own] = True
    return places, sees.tril()
