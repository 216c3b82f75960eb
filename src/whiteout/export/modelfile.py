"""An Ollama Modelfile. Its Go template is read off the model's own chat template, by rendering marked turns."""

import json
from collections.abc import Sequence

from jinja2 import TemplateError
from transformers import PreTrainedTokenizerBase

from whiteout.errors import InputError

_SYSTEM, _FIRST, _ANSWER, _SECOND = "\ue000", "\ue001", "\ue002", "\ue003"  # private use, so no template holds them


def modelfile(tokenizer: PreTrainedTokenizerBase, gguf: str) -> str:
    template = go_template(tokenizer) if tokenizer.chat_template else "{{ .Prompt }}"
    stops = [f"PARAMETER stop {json.dumps(tokenizer.eos_token, ensure_ascii=False)}"] * bool(tokenizer.eos_token)
    return "\n".join([f"FROM ./{gguf}", f'TEMPLATE """{template}"""', *stops, ""])


def go_template(tokenizer: PreTrainedTokenizerBase) -> str:
    def render(turns: Sequence[tuple[str, str]]) -> str:
        messages = [{"role": role, "content": content} for role, content in turns]
        text = str(tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True))
        adds_its_own = tokenizer.encode("a")[:1] == [tokenizer.bos_token_id]
        return text.removeprefix(str(tokenizer.bos_token)) if adds_its_own else text

    try:
        head, rest = render([("user", _FIRST), ("assistant", _ANSWER), ("user", _SECOND)]).split(_FIRST)
        before_answer, rest = rest.split(_ANSWER)
        after_answer, ending = rest.split(_SECOND)
    except (TemplateError, ValueError):
        raise InputError("The model's chat template cannot be expressed as an Ollama template.") from None
    try:
        before_system, after_system = render([("system", _SYSTEM), ("user", _FIRST)]).split(_FIRST)[0].split(_SYSTEM)
    except (TemplateError, ValueError):  # with no system role, it goes before the first question
        before_system, after_system = head, "\n\n"
    return (
        f"{{{{ if .System }}}}{_literal(before_system)}{{{{ .System }}}}{_literal(after_system)}"
        f"{{{{ else }}}}{_literal(head)}{{{{ end }}}}"
        '{{ range $i, $turn := .Messages }}{{ if eq .Role "user" }}{{ .Content }}'
        f"{{{{ if eq (len (slice $.Messages $i)) 1 }}}}{_literal(ending)}{{{{ else }}}}{_literal(before_answer)}"
        '{{ end }}{{ else if eq .Role "assistant" }}{{ .Content }}'
        f"{{{{ if gt (len (slice $.Messages $i)) 1 }}}}{_literal(after_answer)}{{{{ end }}}}{{{{ end }}}}{{{{ end }}}}"
    )


def _literal(text: str) -> str:
    """As a quoted string, so that braces and quotes in it stay text."""
    return f"{{{{ {json.dumps(text, ensure_ascii=False)} }}}}"
