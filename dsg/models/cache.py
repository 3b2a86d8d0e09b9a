"""Keys and values for step-by-step decoding, which stay in place when the beam is reordered.

All hypotheses append to one list, and each looks its own ancestors up by their places in it. Reordering the beam then
moves only those places, and a prefix that hypotheses share is read from memory once.
"""

import warnings

import torch
from torch import Tensor
from torch.nn import functional

from dsg.models.selection import Selection

warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta", module=__name__)


class Ancestry:
    """The places in the caches of each hypothesis's tokens, for each head."""

    def __init__(self, inputs: int, heads: int, device: torch.device) -> None:
        self.places = torch.zeros(inputs, 1, heads, 0, dtype=torch.long, device=device)  # [inputs, beam, heads, steps]
        self.used = 0

    @property
    def steps(self) -> int:
        return self.places.shape[3]

    def advance(self) -> Tensor:
        """Add the entries that are about to be written, and return [inputs * beam * heads, steps]."""
        shape = self.places.shape[:3]
        start, self.used = self.used, self.used + shape.numel()
        new = torch.arange(start, self.used, device=self.places.device)
        self.places = torch.cat([self.places, new.view(*shape, 1)], dim=3)
        return self.places.flatten(0, 2)

    def select(self, selection: Selection) -> None:
        self.places = selection.hypotheses(self.places)


class OwnCache:
    """One layer's keys and values for the text so far, in float32."""

    def __init__(self, size: int, device: torch.device) -> None:
        self.entries = torch.empty(2, 0, size, device=device)
        self.used = 0

    def attend(self, projected: Tensor, places: Tensor, bias: Tensor | None = None) -> Tensor:
        """Take the new queries, keys and values side by side, and give [inputs, beam, width].

        With a `bias` [heads, steps], the attention is T5's: it adds that, and does not scale the products.
        """
        size = self.entries.shape[2]
        parts = projected.float().unflatten(2, (3, -1)).permute(2, 0, 1, 3)
        start, self.used = self.used, self.used + len(places)
        if self.used > self.entries.shape[1]:
            # Memory that is never written costs nothing on a CPU.
            roomier = self.entries.new_empty(2, max(2 * self.used, 128 * len(places)), size)
            roomier[:, :start] = self.entries[:, :start]
            self.entries = roomier
        self.entries[:, start : self.used].view_as(parts[1:]).copy_(parts[1:])
        keys, values = self.entries[:, : self.used]
        scores = _products(parts[0].reshape(-1, size), keys, places)
        scores = scores.mul_(size**-0.5) if bias is None else (scores.view(-1, *bias.shape) + bias).view_as(scores)
        weights = scores.softmax(1)
        return functional.embedding_bag(places, values, mode="sum", per_sample_weights=weights).view_as(parts[0])


def _products(queries: Tensor, keys: Tensor, places: Tensor) -> Tensor:
    """Each query's dot products with the keys at its places. On a CPU, gathering them would cost more than that."""
    if not keys.is_cpu:
        return (keys[places] * queries[:, None]).sum(2)
    starts, shape = torch.arange(0, places.numel() + 1, places.shape[1]), (len(queries), len(keys))
    wanted = torch.sparse_csr_tensor(
        starts, places.flatten(), torch.zeros(places.numel()), shape, check_invariants=False
    )
    return torch.sparse.sampled_addmm(wanted, queries, keys.T).values().view(places.shape)


class SourceCache:
    """One layer's keys and values for the encoder's states, held once for the whole beam."""

    def __init__(self, key: Tensor, value: Tensor, *, scaled: bool = True) -> None:
        """Each is [inputs, heads, n, size]. The keys are stored transposed, which makes their product far quicker."""
        self.key, self.value = key.mT.contiguous().mul_(key.shape[3] ** -0.5 if scaled else 1), value.contiguous()

    def attend(self, query: Tensor, mask: Tensor) -> Tensor:
        """[inputs, beam, width] to the same shape. For so few queries, this beats torch's fused attention."""
        scores = query.unflatten(2, (self.key.shape[1], -1)).transpose(1, 2) @ self.key
        return (scores.add_(mask).softmax(3) @ self.value).transpose(1, 2).flatten(2)

    def select(self, selection: Selection) -> None:
        """Drop finished inputs, copying only those that change place. To find those would be to wait for a GPU."""
        if not self.key.is_cpu:
            self.key, self.value = selection.kept(self.key), selection.kept(self.value)
        elif (inputs := selection.inputs) is not None:
            moved = (inputs != torch.arange(len(inputs), device=inputs.device)).nonzero()[:, 0]
            self.key[moved], self.value[moved] = self.key[inputs[moved]], self.value[inputs[moved]]
            self.key, self.value = self.key[: len(inputs)], self.value[: len(inputs)]
