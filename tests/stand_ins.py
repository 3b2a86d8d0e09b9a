"""An OpenAI-compatible server on loopback, and tiny random models, for the tests of language models."""

import json
import string
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TEMPLATE = "{% for m in messages %}<|turn|>{{ m.role }} {{ m.content }}<|end|>{% endfor %}<|turn|>assistant "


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
