"""Prints a Modelfile that runs SmolLM3-3B in Ollama, without its thinking phase.

    pip install jinja2 huggingface_hub
    python scripts/smollm3_modelfile.py smollm3.gguf > Modelfile

Ollama takes no Jinja, and the model garbles its calls unless the tools are
offered in the very words that it was trained on. So its own chat template is
rendered here, with Ollama's placeholders for the system prompt and the tools.
"""

import argparse
import re
from pathlib import Path

from huggingface_hub import hf_hub_download
from jinja2.sandbox import SandboxedEnvironment

TOOLS = '{{ range $i, $tool := .Tools }}{{ if $i }}{{ "\\n" }}{{ end }}{{ json $tool }}{{ end }}'
ANSWER = "<|im_start|>assistant\n<think>\n\n</think>\n"
CALLS = """{{ if .ToolCalls }}{{ range .ToolCalls }}<tool_call>
{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
</tool_call>{{ end }}{{ end }}"""
# A tool's result is a user's message.
MESSAGES = (
    '{{ range .Messages }}{{ if eq .Role "assistant" }}' + ANSWER + "{{ .Content }}" + CALLS + "<|im_end|>\n"
    '{{ else if ne .Role "system" }}<|im_start|>user\n{{ .Content }}<|im_end|>\n{{ end }}{{ end }}' + ANSWER
)
# The repeat penalty would count against the marks and names that every call repeats.
PARAMETERS = {"num_ctx": 8192, "num_predict": 300, "temperature": 0, "repeat_penalty": 1, "stop": "<|im_end|>"}


def system_message() -> str:
    source = Path(hf_hub_download("HuggingFaceTB/SmolLM3-3B", "chat_template.jinja")).read_text(encoding="utf-8")
    source = re.sub(r"{% (end)?generation %}", "", source)  # only Transformers knows this tag
    return SandboxedEnvironment().from_string(source).render(
        messages=[{"role": "system", "content": "{{ .System }}"}],
        tools=[TOOLS],
        enable_thinking=False,
        strftime_now=lambda _: "{{ currentDate }}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path, help="the GGUF file that smollm_to_gguf.py wrote")
    print(f"FROM {parser.parse_args().model.resolve()}")
    for name, value in PARAMETERS.items():
        print(f"PARAMETER {name} {value}")
    print(f'TEMPLATE """{system_message()}{MESSAGES}"""')


if __name__ == "__main__":
    main()
