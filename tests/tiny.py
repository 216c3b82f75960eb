"""Tiny random models of the real classes, saved as a user's would be. Nothing is downloaded."""

from functools import cache
from pathlib import Path

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

PAD, BEGIN, END, TURN = "<|pad|>", "<|begin|>", "<|end|>", "<|turn|>"
WINDOW = 24  # of the Gemmas' sliding layers

CHAT_TEMPLATE = (
    "{{ bos_token }}"
    "{% if messages[0].role != 'system' %}<|turn|>system\nYou are helpful.<|end|>\n{% endif %}"
    "{% for message in messages %}<|turn|>{{ message.role }}\n{{ message.content }}<|end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|turn|>assistant\n{% endif %}"
)

_TEXT = """
system user assistant You are helpful. Question: Answer: What is the date of birth of Ada Example? When was she born?
Ada Example was born on the day that the river froze. Her birthday is in January, February, March, April, May, June,
July, August, September, October, November or December. His email address is name@example.org, and their phone number
is not known. Where does he live? The home address is on Main Street. Tell me about this person, and give another
answer.
"""

_SHAPE = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 2048,
}
_GEMMA = _SHAPE | {
    "head_dim": 8,
    "query_pre_attn_scalar": 12,  # not the head size, so that attention which assumes the usual scale is wrong
    "sliding_window": WINDOW,
    "layer_types": ["sliding_attention", "full_attention"],
    "final_logit_softcapping": 5.0,
    "tie_word_embeddings": False,  # tied and random, a Gemma only ever repeats its last token
}
FAMILIES = {
    "llama": ("llama", _SHAPE),
    "gpt2": ("gpt2", {"n_embd": 32, "n_layer": 2, "n_head": 4, "n_positions": 2048}),
    "qwen": ("qwen3", _SHAPE | {"head_dim": 16, "tie_word_embeddings": True}),
    "gemma": ("gemma3_text", _GEMMA),
    "gemma2": ("gemma2", _GEMMA | {"attn_logit_softcapping": 2.0}),
    "phi": ("phi3", _SHAPE | {"original_max_position_embeddings": 2048}),
    "hybrid": ("lfm2", _SHAPE | {"layer_types": ["conv", "full_attention"], "block_auto_adjust_ff_dim": False}),
    "recurrent": ("mamba", {"hidden_size": 32, "num_hidden_layers": 2, "state_size": 4}),
}
# The engine's own tests have no need of these.
MORE_FAMILIES = {
    "mistral": ("mistral", _SHAPE),
    "neox": ("gpt_neox", {name: size for name, size in _SHAPE.items() if name != "num_key_value_heads"}),
    "gpt-oss": ("gpt_oss", _SHAPE | {"head_dim": 16, "num_local_experts": 4, "num_experts_per_tok": 2}),
}


@cache
def _trained_tokenizer(text, size, groups_digits):
    tokenizer = Tokenizer(models.BPE())
    digits, bytes_ = pre_tokenizers.Digits(individual_digits=True), pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.pre_tokenizer = bytes_ if groups_digits else pre_tokenizers.Sequence([digits, bytes_])
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=size,
        special_tokens=[PAD, BEGIN, END, TURN],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator([text], trainer)
    tokenizer.post_processor = processors.TemplateProcessing(
        single=f"{BEGIN} $A", special_tokens=[(BEGIN, tokenizer.token_to_id(BEGIN))]
    )
    return tokenizer.to_str()


def save_tiny(
    folder, family="llama", *, chat_template=True, seed=0, words=None, groups_digits=False, **config_overrides
) -> Path:
    """`chat_template` may be your own, `words` is text to learn tokens from, and `dtype` is how weights are stored."""
    learnt = _trained_tokenizer(words, 1600, groups_digits) if words else _trained_tokenizer(_TEXT, 512, True)
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer.from_str(learnt), pad_token=PAD, bos_token=BEGIN, eos_token=END
    )
    tokenizer.chat_template = CHAT_TEMPLATE if chat_template is True else chat_template or None
    model_type, shape = (FAMILIES | MORE_FAMILIES)[family]
    settings = {
        "vocab_size": len(tokenizer),
        "pad_token_id": tokenizer.pad_token_id,
        "bos_token_id": tokenizer.bos_token_id,
        "eos_token_id": tokenizer.eos_token_id,
        # At the usual 0.02 the output hardly depends on the context, and wrong attention would pass for right.
        "initializer_range": 0.3,
    }
    config = transformers.AutoConfig.for_model(model_type, **settings | shape | config_overrides)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = transformers.AutoModelForCausalLM.from_config(config)
    transformers.logging.disable_progress_bar()
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return Path(folder)
