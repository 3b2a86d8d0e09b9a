"""Tunes a backbone with LoRA: its own weights stay frozen, and two thin matrices beside each learn a correction."""

from typing import Any

from dsg.models.network import Network

# The attention's query, value and output matrices, as T5 and BART name them.
_CORRECTED = r"(en|de)coder\..*\.(q|v|o|q_proj|v_proj|out_proj)"


def add_lora(network: Network, rank: int) -> Any:
    """Change `network` in place. `merge_and_unload()` on the result folds the corrections into plain layers again."""
    import peft  # It is slow to import.

    tuner = peft.LoraModel(network, peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=_CORRECTED), "default")
    if network.pointer:
        network.pointer.requires_grad_(True)
    return tuner


def frozen_names(network: Network) -> set[str]:
    """The weights that training leaves as the backbone has them, under each of their names."""
    return {name for name, weight in network.named_parameters(remove_duplicate=False) if not weight.requires_grad}
