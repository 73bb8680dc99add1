"""The providers and servers that Holdfast knows, and how each departs from OpenAI."""

import math
import re
from dataclasses import dataclass
from urllib.parse import urlsplit


@dataclass(frozen=True, slots=True)
class Provider:
    id: str
    title: str
    address: str
    """Its usual base URL. Empty where every customer has their own."""
    hosts: str = ""
    """A pattern for the hosts that are its own. Empty for a server that the user runs."""
    variable: str = ""
    """The environment variable in which its key is usually kept."""
    prices: str = ""
    """Its id in genai-prices."""
    limit_field: str = "max_tokens"
    seed_field: str = "seed"
    """Empty where it refuses or ignores a seed."""
    hottest: float = math.inf
    """A higher temperature would be lowered to this without a word."""
    own_top_p: bool = False
    """Sent no top-p, it takes the model's own, which may be under 1."""
    takes_effort: bool = True
    """False where it accepts a reasoning effort and ignores it."""
    extras: tuple[tuple[str, object], ...] = ()
    """Sent with every request."""
    example: str = ""
    """What an address looks like, where there is no usual one."""

    @property
    def cloud(self) -> bool:
        return bool(self.hosts)


OTHER = Provider("", "Another server", "", example="https://example.com/v1")

PROVIDERS = (
    Provider(
        "openai",
        "OpenAI",
        "https://api.openai.com/v1",
        r"([a-z]{2}\.)?api\.openai\.com",
        "OPENAI_API_KEY",
        "openai",
        limit_field="max_completion_tokens",
    ),
    Provider(
        "anthropic",
        "Anthropic",
        "https://api.anthropic.com/v1",
        r"api\.anthropic\.com",
        "ANTHROPIC_API_KEY",
        "anthropic",
        seed_field="",
        hottest=1.0,
        takes_effort=False,
    ),
    Provider(
        "gemini",
        "Gemini",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        r"generativelanguage\.googleapis\.com",
        "GEMINI_API_KEY",
        "google",
        seed_field="",
    ),
    Provider(
        "openrouter",
        "OpenRouter",
        "https://openrouter.ai/api/v1",
        r"openrouter\.ai",
        "OPENROUTER_API_KEY",
        "openrouter",
        # Left on, this cuts the middle out of a history that does not fit a small model.
        extras=(("plugins", ({"id": "context-compression", "enabled": False},)),),
    ),
    Provider(
        "azure",
        "Azure OpenAI",
        "",
        r"[a-z0-9-]+\.(openai|cognitiveservices|services\.ai)\.azure\.com",
        "AZURE_OPENAI_API_KEY",
        "azure",
        limit_field="max_completion_tokens",
        example="https://YOUR-RESOURCE.openai.azure.com/openai/v1",
    ),
    Provider(
        "groq",
        "Groq",
        "https://api.groq.com/openai/v1",
        r"api\.groq\.com",
        "GROQ_API_KEY",
        "groq",
        limit_field="max_completion_tokens",
    ),
    Provider(
        "together",
        "Together",
        "https://api.together.xyz/v1",
        r"api\.together\.(xyz|ai)",
        "TOGETHER_API_KEY",
        "together",
        own_top_p=True,
    ),
    Provider(
        "mistral",
        "Mistral",
        "https://api.mistral.ai/v1",
        r"api\.mistral\.ai",
        "MISTRAL_API_KEY",
        "mistral",
        seed_field="random_seed",
    ),
    Provider(
        "deepseek",
        "DeepSeek",
        "https://api.deepseek.com/v1",
        r"api\.deepseek\.com",
        "DEEPSEEK_API_KEY",
        "deepseek",
        seed_field="",
    ),
    Provider("ollama", "Ollama", "http://localhost:11434/v1"),
    Provider("lmstudio", "LM Studio", "http://localhost:1234/v1"),
    Provider("llama-server", "llama-server", "http://localhost:9931/v1"),
    Provider("vllm", "vLLM", "http://localhost:8000/v1"),
    Provider("sglang", "SGLang", "http://localhost:30000/v1"),
    OTHER,
)


def owner_of(address: str) -> Provider | None:
    """The cloud provider whose own address this is."""
    parts = urlsplit(address)
    if parts.scheme != "https":
        return None
    host = parts.hostname or ""
    return next((each for each in PROVIDERS if each.cloud and re.fullmatch(each.hosts, host)), None)


def provider_for(address: str, chosen: str = "") -> Provider:
    """The address's owner, else the provider with the chosen id."""
    return owner_of(address) or next((each for each in PROVIDERS if each.id == chosen), OTHER)
