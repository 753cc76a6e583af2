"""Six services' own rules and error texts, as their docs and their users' reports give them.

They are named in `address` only, for Kept to recognise. Every request goes to loopback.
"""

import json

from aiohttp import web

from tests.support.fake_openai import FakeOpenAI, refusal

KEY = "sk-the-right-key"
QUOTA_TEXT = "You exceeded your current quota, please check your plan and billing details."


def form_of(body):
    return body.get("response_format", {}).get("type")


class Service(FakeOpenAI):
    address = model = ""

    def __init__(self):
        super().__init__()
        self.is_spent = self.has_thought = False

    def objection(self, request, body):
        if (refused := self.wrong_key()) is not None and request.headers["Authorization"] != f"Bearer {KEY}":
            return refused
        if (refused := self.wrong_model(body["model"])) is not None and body["model"] != self.model:
            return refused
        if self.is_spent:
            return self.spent()
        if form_of(body) == "json_object" and "json" not in json.dumps(body["messages"]).lower():
            return refusal(400, "'messages' must contain the word 'json' in some form")
        refused = self.wrong_options(body)
        self.has_thought |= refused is None and self.thinks(body)
        return refused

    def wrong_key(self):
        return refusal(401, "Incorrect API key provided.", code="invalid_api_key")

    def wrong_model(self, name):
        return refusal(
            404, f"The model `{name}` does not exist or you do not have access to it.", code="model_not_found"
        )

    def wrong_options(self, body):
        return None

    def thinks(self, body):
        """At length, as by default."""
        return body.get("reasoning_effort") not in ("none", "low")


class OpenAI(Service):
    """A reasoning model that can be told not to reason."""

    address, model, efforts = "https://api.openai.com/v1/", "gpt-5.5", ("none", "low", "medium", "high")
    fields = ("model", "messages", "response_format", "temperature", "max_completion_tokens", "reasoning_effort")

    def spent(self):
        return refusal(429, QUOTA_TEXT, code="insufficient_quota")

    def wrong_options(self, body):
        if "max_tokens" in body:
            text = "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
            return refusal(400, f"Unsupported parameter: {text}", "max_tokens")
        if unknown := body.keys() - self.fields:
            return refusal(400, f"Unknown parameter: '{min(unknown)}'.", min(unknown))
        if (effort := body.get("reasoning_effort", "medium")) not in self.efforts:
            text = f"Unsupported value: 'reasoning_effort' does not support '{effort}' with this model."
            return refusal(400, text, "reasoning_effort")
        if effort != "none" and body.get("temperature", 1) != 1:
            return refusal(400, "Unsupported value: 'temperature' does not support 0 with this model.", "temperature")
        return None


class OpenAIAlwaysReasoning(OpenAI):
    model, efforts = "gpt-5-mini", ("minimal", "low", "medium", "high")


class OpenAINeverReasoning(OpenAI):
    model = "gpt-4.1-mini"

    def wrong_options(self, body):
        if "reasoning_effort" in body:
            return refusal(400, "Unrecognized request argument supplied: reasoning_effort")
        if {"max_tokens", "max_completion_tokens"} <= body.keys():
            return refusal(400, "Setting 'max_tokens' and 'max_completion_tokens' at the same time is not supported.")
        return None

    def thinks(self, body):
        return False


class DeepSeek(Service):
    address, model = "https://api.deepseek.com", "deepseek-flash"

    def wrong_model(self, name):
        return refusal(
            400, f"The supported API model names are deepseek-flash, deepseek-v4-pro, but you passed {name}."
        )

    def spent(self):
        return refusal(402, "Insufficient Balance")

    def wrong_options(self, body):
        return refusal(400, "This response_format type is unavailable now") if form_of(body) == "json_schema" else None

    def thinks(self, body):
        return body.get("thinking") != {"type": "disabled"}


class DashScope(Service):
    address, model = "https://dashscope.aliyuncs.com/compatible-mode/v1", "qwen3-32b"

    def spent(self):
        return refusal(400, "Access denied, please make sure your account is in good standing.", code="Arrearage")

    def wrong_options(self, body):
        if self.thinks(body):
            return refusal(400, "parameter.enable_thinking must be set to false for non-streaming calls")
        return None

    def thinks(self, body):
        return body.get("enable_thinking") is not False

    def embeddings(self, texts, rows):
        if len(texts) > 10:
            return refusal(400, "batch size is invalid, it should not be larger than 10")
        return super().embeddings(texts, rows)


def google_error(status, message, **more):
    return web.json_response([{"error": {"code": status, "message": message, **more}}], status=status)


def google_limit(period, seconds):
    violation = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}
    return google_error(429, f"{QUOTA_TEXT}\nPlease retry in {seconds}s.", details=[{"violations": [violation]}])


class Gemini(Service):
    address, model = "https://generativelanguage.googleapis.com/v1beta/openai/", "gemini-3.8-flash"

    def wrong_key(self):
        return google_error(400, "API key not valid. Please pass a valid API key.")

    def wrong_model(self, name):
        return google_error(404, f"models/{name} is not found for API version v1main")

    def spent(self):
        return google_limit("Day", 0.01)

    def wrong_options(self, body):
        if unknown := body.keys() - {*OpenAI.fields, "max_tokens"}:
            return google_error(
                400, f'Invalid JSON payload received. Unknown name "{min(unknown)}": Cannot find field.'
            )
        if body.get("reasoning_effort", "low") not in ("low", "high"):
            return google_error(400, "Thinking level is not supported for this model.")
        return None

    def embeddings(self, texts, rows):
        return super().embeddings(texts, [{"embedding": rows[0]["embedding"]}, *rows[1:]])


class GeminiRefusingTheSchema(Gemini):
    """Its limit on a schema's size is not published."""

    def wrong_options(self, body):
        if form_of(body) == "json_schema":
            return google_error(400, "Request contains an invalid argument.")
        return super().wrong_options(body)


class Ollama(Service):
    address, model = "http://localhost:11434/v1", "qwen3:8b"

    def wrong_key(self):
        return None

    def wrong_model(self, name):
        return refusal(404, f"model '{name}' not found")

    def thinks(self, body):
        return body.get("reasoning_effort") != "none"


class LlamaCpp(Service):
    """Started as the settings page says, with thinking off. It answers to any model's name."""

    address, model = "http://localhost:8080/v1", "local"

    def wrong_key(self):
        return None

    def wrong_model(self, name):
        return None

    def thinks(self, body):
        return False
