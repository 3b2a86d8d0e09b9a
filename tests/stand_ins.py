"""A verifier without a model, an OpenAI-compatible server on loopback, and tiny random models."""

import json
import re
import string
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from dsg.auditing.unverified import meant_fact
from dsg.auditing.verifier.seam import Opinion
from dsg.support.phrases import spare_names, unsupported_words
from dsg.support.reading import NOVEL
from dsg.text.language import is_foreign
from dsg.text.words import runs

TEMPLATE = "{% for m in messages %}<|turn|>{{ m.role }} {{ m.content }}<|end|>{% endfor %}<|turn|>assistant "


class StandInVerifier:
    """Takes its opinion from the evidence, and so knows no meaning: a test scripts that with `marks` and `says`.

    `asked` lists the texts that it was given.
    """

    name = "a stand-in verifier"

    def __init__(self):
        self.asked, self._marks, self._said = [], [], {}

    def marks(self, phrase, contradicted=0.0, absent=0.0, meant=None):
        """Give the words of `phrase` these chances, wherever it stands. `meant` is a fact's index or its relation."""
        self._marks.append((phrase, contradicted, absent, meant))
        return self

    def says(self, relation, chance=1.0):
        """Hold every fact of this relation said, or with a low `chance` unsaid."""
        self._said[relation] = chance
        return self

    def reads(self, data):
        return not is_foreign(data.text, data.reading.data.labels)

    def __call__(self, texts):
        self.asked += [each.text for each in texts]
        return list(map(self._opinion, texts))

    def _opinion(self, data):
        reading, relations = data.reading, [fact.relation for fact in data.facts]
        words = [(0.0, 0.0, None)] * len(data.words)

        def rate(first, stop, *rating):
            words[first:stop] = [rating] * (stop - first)

        for first, stop in runs(spare_names(reading, unsupported_words(reading))):
            if NOVEL in reading.roles[first:stop]:
                rate(first, stop, 0.0, 0.5, None)
        for figure in data.unbacked:
            is_open = not figure.certain and (figure.derived or data.is_small_word(figure))
            rate(figure.first, figure.stop, 0.0 if is_open else 0.9, 0.0, meant_fact(data, figure))
        for first, stop, fact in data.wrong_names:
            rate(first, stop, 0.9, 0.0, fact)
        for phrase, contradicted, absent, meant in self._marks:
            for found in re.finditer(re.escape(phrase), data.text):
                fact = relations.index(meant) if isinstance(meant, str) else meant
                rate(*data.words.touching(*found.span()), contradicted, absent, fact)
        said = [self._said.get(relation, float(at in reading.stated)) for at, relation in enumerate(relations)]
        return Opinion(*([word[part] for word in words] for part in range(3)), said)


def completion(text, finish="stop", **message):
    choice = {"message": {"role": "assistant", "content": text, **message}, "finish_reason": finish}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 7, "completion_tokens": 3}}, {}


@contextmanager
def serving(answer):
    """`answer` turns a request's body into a reply's text, or (status, body, headers). `seen` lists the requests."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.seen.append((self.path, self.headers, body))
            given = answer(body)
            status, content, headers = completion(given) if isinstance(given, str) else given
            content = (content if isinstance(content, str) else json.dumps(content)).encode()
            with suppress(ConnectionError):  # The client has stopped waiting.
                self.send_response(status)
                for name, value in {"Content-Length": len(content), **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def _save_tokenizer(folder, template=None):
    """One token a character."""
    from tokenizers import Tokenizer, models
    from transformers import PreTrainedTokenizerFast

    vocabulary = {token: at for at, token in enumerate(["<pad>", "<|turn|>", "<|end|>", *string.printable])}
    special = {"pad_token": "<pad>", "bos_token": "<|turn|>", "eos_token": "<|end|>"}
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=Tokenizer(models.BPE(vocabulary, [])), **special)
    tokenizer.chat_template = template
    tokenizer.save_pretrained(folder)
    return {"vocab_size": len(vocabulary), "hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}


def tiny_chat_model(folder, template=TEMPLATE, context=64):
    import torch
    from transformers import LlamaConfig, LlamaForCausalLM

    torch.manual_seed(0)
    sizes = _save_tokenizer(folder, template) | {"num_attention_heads": 2, "max_position_embeddings": context}
    LlamaForCausalLM(LlamaConfig(**sizes, eos_token_id=2)).save_pretrained(folder)
    return folder


def tiny_classifier(folder, labels=("contradiction", "entailment", "neutral"), dtype="float32"):
    import torch
    from transformers import DebertaV2Config, DebertaV2ForSequenceClassification

    torch.manual_seed(0)
    sizes = _save_tokenizer(folder) | {"num_attention_heads": 2, "pooler_hidden_size": 8}
    config = DebertaV2Config(**sizes, id2label=dict(enumerate(labels)))
    DebertaV2ForSequenceClassification(config).to(getattr(torch, dtype)).save_pretrained(folder)
    return folder


def tiny_tokenizer(folder, words=()):
    """Built like the real verifier's, with a token for each of `words` and for each printable character."""
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

    special = ["[PAD]", "[CLS]", "[SEP]", "[UNK]"]
    pieces = sorted({"▁", *string.printable.strip(), *(f"▁{word}" for word in words)})
    tokenizer = Tokenizer(models.Unigram([*((each, 0.0) for each in special), *((each, -5.0) for each in pieces)], 3))
    tokenizer.add_special_tokens(special)
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Strip(), pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.save(path := str(folder / "tokenizer.json"))
    return path


def tiny_encoder(folder, words=(), width=32):
    """A random DeBERTa of the real verifier's design."""
    import torch
    from tokenizers import Tokenizer
    from transformers import DebertaV2Config, DebertaV2ForSequenceClassification

    from dsg.auditing.verifier.adapter import Encoder

    torch.manual_seed(0)
    sizes = {"hidden_size": width, "intermediate_size": width, "pooler_hidden_size": width, "position_buckets": 32}
    sizes |= {"num_hidden_layers": 2, "num_attention_heads": 2, "initializer_range": 0.1}
    design = {"relative_attention": True, "pos_att_type": ["p2c", "c2p"], "position_biased_input": False}
    design |= {"share_att_key": True, "norm_rel_ebd": "layer_norm"}
    vocabulary = Tokenizer.from_file(tiny_tokenizer(folder, words)).get_vocab_size()
    DebertaV2ForSequenceClassification(DebertaV2Config(vocab_size=vocabulary, **sizes, **design)).save_pretrained(
        folder
    )
    return Encoder(str(folder), "", 0)
