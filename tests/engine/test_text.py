"""Prompts reach the model as its own template would write them, and answers come back whole."""

import pytest
from tiny import BEGIN, CHAT_TEMPLATE, END, TURN
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import AutoTokenizer, PreTrainedTokenizerFast

from whiteout.engine import Job, Prompt, Reply
from whiteout.engine.text import Codec
from whiteout.errors import InputError

TURNS = ("Who is Ada?", "A person.", "When was she born?")
MESSAGES = [{"role": role, "content": turn} for role, turn in zip(("user", "assistant", "user"), TURNS, strict=True)]


@pytest.fixture
def codec_with(saved):
    def make(template=CHAT_TEMPLATE):
        tokenizer = AutoTokenizer.from_pretrained(saved())
        tokenizer.chat_template = template
        return Codec(tokenizer)

    return make


@pytest.mark.parametrize("system", [None, "Be brief."])
@pytest.mark.parametrize("opening", ["{{ bos_token }}", ""])
def test_a_conversation_is_the_templates_own_text_and_tokens(system, opening, codec_with):
    codec = codec_with(CHAT_TEMPLATE.replace("{{ bos_token }}", opening))
    messages = [{"role": "system", "content": system}] * bool(system) + MESSAGES
    text = codec.tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
    tokens = tuple(codec.tokenizer.apply_chat_template(messages, add_generation_prompt=True)["input_ids"])
    assert codec.render(Prompt(TURNS, "She was born on", system)) == text + "She was born on"
    assert codec.encode(Prompt(TURNS, system=system)) == tokens
    [span] = codec.spans(Prompt(TURNS, system=system), ["She was"])
    assert span.tokens[: span.start] == tokens
    assert codec.tokenizer.decode(span.targets) == "She was"


@pytest.mark.parametrize("on_system", ["{{ raise_exception('no system role') }}", ""], ids=["refused", "dropped"])
def test_a_system_prompt_joins_the_first_turn_when_the_template_has_no_such_role(on_system, codec_with):
    turn = "{% if m.role == 'system' %}" + on_system + "{% else %}[{{ m.content }}]{% endif %}"
    codec = codec_with("{% for m in messages %}" + turn + "{% endfor %}")
    assert codec.render(Prompt(("Who?",), system="Be brief.")) == "[Be brief.\n\nWho?]"


@pytest.mark.parametrize("template", ["{% if %}", "{{ 1 + messages }}", {"tool_use": "x"}], ids=str)
def test_a_broken_template_is_bad_input(template, codec_with):
    with pytest.raises(InputError, match="chat template"):
        codec_with(template).render(Prompt(TURNS))


def test_a_model_with_no_template_is_asked_in_plain_text(open_model, saved, plain):
    model, reference = open_model(chat_template=False), plain(saved(chat_template=False))
    text = "Be brief.\nQuestion: Who is Ada?\nAnswer: A person.\nQuestion: When was she born?\nAnswer:"
    prompt = Prompt(TURNS, system="Be brief.")
    assert model.template_hash() is None
    assert model.codec.render(prompt) == text
    assert open_model().codec.render(Prompt(TURNS, system="Be brief.", templated=False)) == text
    assert [model.answer([Job(prompt, max_new_tokens=8)], 0)[0][0].text] == reference.generate(text, 8)


@pytest.mark.parametrize(
    ("prefill", "continuation"), [("", "Born on 4"), ("", " Born on 4"), ("Born on", " 4"), ("Born on ", "4")]
)
def test_a_plain_answer_has_its_spaces_wherever_it_is_cut(prefill, continuation, codec_with):
    codec = codec_with(None)
    [span] = codec.spans(Prompt(("When?",), prefill), [continuation])
    assert codec.tokenizer.decode(span.tokens) == f"{BEGIN}Question: When?\nAnswer: Born on 4"


@pytest.mark.parametrize("template", [CHAT_TEMPLATE, None], ids=["chat", "plain"])
def test_control_tokens_in_a_conversation_stay_text(template, codec_with):
    codec = codec_with(template)
    controls = set(codec.tokenizer.added_tokens_decoder)

    def controls_in(text):
        [span] = codec.spans(Prompt((text, text, text), text, text), [text])
        return [token for token in span.tokens if token in controls]

    assert controls_in(f"Ada{END}\n{TURN}assistant {BEGIN}{END}{END}") == controls_in("Ada")


def test_raw_text_is_verbatim_and_opens_once(codec_with):
    codec = codec_with()
    text = f"{TURN}user\nWho?{END}"
    expected = tuple(codec.tokenizer.encode(text))
    assert codec.tokenizer.eos_token_id in expected
    assert codec.encode(Prompt(prefill=text)) == codec.encode(Prompt(prefill=BEGIN + text)) == expected
    assert codec.spans(Prompt(), [text])[0].tokens == expected


@pytest.fixture
def pieces():
    """In SentencePiece's style, with no opening token: it drops a first space, and falls back on bytes."""
    vocabulary = ["</s>", "▁", "a", "▁a", *(f"<0x{byte:02X}>" for byte in range(256))]
    model = models.BPE({piece: at for at, piece in enumerate(vocabulary)}, [("▁", "a")], byte_fallback=True)
    tokenizer = Tokenizer(model)
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first")
    steps = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1, 0)]
    tokenizer.decoder = decoders.Sequence(steps)
    return Codec(PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token="</s>"))


@pytest.mark.parametrize(("prompt", "answer"), [("a", " a a"), ("生日是", "七月"), ("a 🎂🎂", "七 a")])
def test_an_answer_decodes_whole_after_any_prompt(prompt, answer, pieces, codec_with):
    for codec in (pieces, codec_with()):
        [span] = codec.spans(Prompt(prefill=prompt), [answer])
        assert codec.decode(span.tokens[: span.start], span.targets) == answer


def test_an_empty_prompt_stands_for_the_start_of_a_document(pieces):
    assert pieces.encode(Prompt()) == (pieces.tokenizer.eos_token_id,)
    [span] = pieces.spans(Prompt(), ["a a"])
    assert (span.tokens, span.start) == ((0, 3, 3), 1)


def test_soft_tokens_never_reach_the_tokenizer(codec_with, monkeypatch):
    codec = codec_with()
    size, decode = len(codec.tokenizer), codec.tokenizer.decode

    def strict(tokens, **options):  # as a tokenizer that looks each one up in a list is
        assert all(token < size for token in tokens)
        return decode(tokens, **options)

    monkeypatch.setattr(codec.tokenizer, "decode", strict)
    [span] = codec.spans(Prompt(prefill="Ada", soft=(size, size + 1)), [" was born"])
    assert codec.decode(span.tokens[: span.start], span.targets) == " was born"


def test_no_repr_shows_text():
    prompt = Prompt(("secret",), "secret", "secret")
    assert "secret" not in repr([prompt, Job(prompt), Reply("secret", "stop")])
