"""Prompts to tokens and tokens to text."""

from collections.abc import Sequence
from itertools import cycle, takewhile

from jinja2 import TemplateError
from transformers import PreTrainedTokenizerBase

from whiteout.engine.prompts import Prompt, Span, Tokens
from whiteout.errors import InputError

_CONTEXT_FOR_DECODING = 4  # tokens; some tokenizers drop the space before a first word


def shared_length(first: Tokens, second: Tokens) -> int:
    if second[: len(first)] == first:
        return len(first)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False)))


def _spaced(answer: str) -> str:
    """As it follows the plain layout's label, which cannot end in a space: that belongs to the next word's token."""
    return f" {answer}" if answer[:1].strip() else answer


class Codec:
    def __init__(self, tokenizer: PreTrainedTokenizerBase) -> None:
        self.tokenizer = tokenizer
        self.has_template = bool(tokenizer.chat_template)
        self._size = max(tokenizer.get_vocab().values()) + 1
        begin = tokenizer.bos_token_id
        self._opening: Tokens = (begin,) if tokenizer.encode("a")[:1] == [begin] else ()
        # A first token has nothing to be predicted from, so an empty prompt stands for the start of a document.
        self._empty: Tokens = (next((t for t in (begin, tokenizer.eos_token_id) if t is not None), 0),)
        self._markers = [str(token) for token in tokenizer.added_tokens_decoder.values() if token.special]

    def render(self, prompt: Prompt) -> str:
        if not prompt.turns:
            return prompt.prefill
        roles = cycle(("user", "assistant"))
        messages = [{"role": next(roles), "content": self._as_text(turn)} for turn in prompt.turns]
        system = self._as_text(prompt.system or "")
        if self._is_templated(prompt):
            return self._through_template(messages, system) + self._as_text(prompt.prefill)
        labels = {"user": "Question", "assistant": "Answer"}
        lines = [system, *(f"{labels[message['role']]}: {message['content']}" for message in messages)]
        return "\n".join([*filter(None, lines), f"Answer:{_spaced(self._as_text(prompt.prefill))}"])

    def encode(self, prompt: Prompt) -> Tokens:
        return prompt.soft + (self._encode(prompt, [self.render(prompt)])[0] or self._empty)

    def spans(self, prompt: Prompt, continuations: Sequence[str]) -> list[Span]:
        """Each continuation tokenised with its prompt. A token that straddles the two belongs to the continuation."""
        text = self.render(prompt)
        if prompt.turns:
            continuations = [self._as_text(continuation) for continuation in continuations]
            if not (prompt.prefill or self._is_templated(prompt)):
                continuations = [_spaced(continuation) for continuation in continuations]
        alone, *together = self._encode(prompt, [text, *(text + continuation for continuation in continuations)])
        spans = []
        for tokens in together:
            start = shared_length(alone, tokens)
            lead = prompt.soft + (() if start else self._empty)
            spans.append(Span(lead + tokens, len(lead) + start))
        return spans

    def decode(self, prompt: Tokens, tokens: Sequence[int]) -> str:
        for start in range(max(0, len(prompt) - _CONTEXT_FOR_DECODING), -1, -1):
            before = self._decode(prompt[start:])
            # From the middle of a character, some tokenizers garble every byte token that follows, the answer's too.
            if not before.startswith("\N{REPLACEMENT CHARACTER}"):
                break
        return self._decode([*prompt[start:], *tokens])[len(before) :]

    def _decode(self, tokens: Sequence[int]) -> str:
        known = [token for token in tokens if token < self._size]  # soft tokens and spare embeddings have no text
        return str(self.tokenizer.decode(known, skip_special_tokens=True, clean_up_tokenization_spaces=False))

    def _is_templated(self, prompt: Prompt) -> bool:
        return bool(prompt.turns) and self.has_template and prompt.templated

    def _encode(self, prompt: Prompt, texts: list[str]) -> list[Tokens]:
        rows = self.tokenizer(texts, add_special_tokens=False, return_attention_mask=False, verbose=False)["input_ids"]
        # Whether a conversation has an opening token is for its template to say.
        opening = () if self._is_templated(prompt) else self._opening
        return [tuple(row) if tuple(row[:1]) == opening else (*opening, *row) for row in rows]

    def _as_text(self, text: str) -> str:
        """Break up control tokens, so that a sheet's or a model's words cannot end a turn."""
        for marker in self._markers:
            if len(marker) > 1 and marker in text:
                text = text.replace(marker, f"{marker[0]} {marker[1:]}")
        return text

    def _through_template(self, messages: list[dict[str, str]], system: str) -> str:
        layouts = [messages]
        if system:  # a template with no system role refuses the first layout, or silently leaves that turn out
            folded = {"role": "user", "content": f"{system}\n\n{messages[0]['content']}"}
            layouts = [[{"role": "system", "content": system}, *messages], [folded, *messages[1:]]]
        for layout in layouts:
            try:
                text = str(self.tokenizer.apply_chat_template(layout, tokenize=False, add_generation_prompt=True))
            except (TemplateError, TypeError, ValueError):
                continue
            if layout is layouts[-1] or system.strip() in text:
                return text
        raise InputError("The model's chat template cannot render a plain conversation.")
