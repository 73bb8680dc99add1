"""Models of any architecture with random weights. Needs only torch and transformers."""

import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers

CONTROLS = ["<unk>", "<|im_start|>", "<|im_end|>"]
TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }} {{ m.content }}<|im_end|>{% endfor %}"
    "<|im_start|>assistant "
)
SMOL_SHAPE = {
    "vocab_size": 49152,
    "hidden_size": 576,
    "intermediate_size": 1536,
    "num_hidden_layers": 30,
    "num_attention_heads": 9,
    "num_key_value_heads": 3,
    "max_position_embeddings": 8192,
    "tie_word_embeddings": True,
    # With smaller weights it would say one word over and over, and every guess would be right.
    "initializer_range": 0.1,
}
TINY = {
    "vocab_size": 64,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 512,
    # Large enough that attention is far from uniform, so a wrong key or position shows.
    "initializer_range": 0.3,
}


def random_model(architecture, **shape):
    torch.manual_seed(0)
    tokens = {"bos_token_id": 1, "eos_token_id": 2, "pad_token_id": 2}
    config = transformers.AutoConfig.for_model(architecture, **tokens, **shape)
    return transformers.AutoModelForCausalLM.from_config(config).eval()


def save_random_model(folder, architecture, words=(), **shape):
    random_model(architecture, **shape).save_pretrained(folder)
    save_tokenizer(folder, shape["vocab_size"], words)


def save_tokenizer(folder, size, words=()):
    """One in which each word is a token."""
    known = list(dict.fromkeys([*CONTROLS, "system", "user", "assistant", *words]))
    known += [f"w{number}" for number in range(len(known), size)]
    core = Tokenizer(models.WordLevel({word: n for n, word in enumerate(known)}, "<unk>"))
    core.pre_tokenizer = pre_tokenizers.Whitespace()
    core.add_special_tokens(CONTROLS)
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=core,
        eos_token="<|im_end|>",
        pad_token="<|im_end|>",
        chat_template=TEMPLATE,
    )
    tokenizer.save_pretrained(folder)


def save_random_gguf(file, model, words=(), *, quantise=True):
    """Of a random Llama. Each word is a token, so a reply splits into the tokens that wrote it."""
    from tests.fakes.gguf_writing import token_types, write_llama

    letters = [chr(code) for code in range(32, 127) if chr(code) != "\\"]
    spaced = [f" {word}" for word in words]
    known = list(dict.fromkeys([*CONTROLS, "\n", *letters, "system", "user", "assistant", *spaced]))
    known += [f" w{number:05}" for number in range(len(known), model.config.vocab_size)]

    def vocabulary(writer):
        # This kind of tokenizer takes the longest token that fits, and needs no merges.
        writer.add_tokenizer_model("rwkv")
        writer.add_token_list(known)
        writer.add_token_types(token_types(len(known), range(len(CONTROLS))))
        writer.add_chat_template(TEMPLATE.replace("}} {{", "}}\n{{").replace("ant ", "ant\n\n"))

    tensors = {name: each.detach().numpy() for name, each in model.named_parameters()}
    write_llama(file, "Random", model.config.to_dict(), tensors, vocabulary, quantise=quantise)
