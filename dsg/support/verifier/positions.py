"""Spares DeBERTa the distances that a short text does not have, which are most of its work on one."""

from typing import Any


def narrow_distances(model: Any) -> None:
    """Each layer scores every token against all 512 distances. With this, it gets only those that can occur."""

    def narrowed(attention: Any, args: tuple[Any, ...], options: dict[str, Any]) -> Any:
        table = options["rel_embeddings"]
        middle = len(table) // 2
        attention.pos_ebd_size = reach = min(args[0].shape[1], middle)
        return args, options | {"rel_embeddings": table[middle - reach : middle + reach]}

    if model.config.model_type == "deberta-v2" and model.config.relative_attention:
        for layer in model.deberta.encoder.layer:
            layer.attention.self.register_forward_pre_hook(narrowed, with_kwargs=True)
