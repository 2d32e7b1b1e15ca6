"""Programa el riego nocturno de los parques municipales."""

from typing import Any

from anthropic import Anthropic

programa: list[tuple[str, object]] = []
REGAR: Any = {
    "name": "regar",
    "description": "Programa el riego de un parque.",
    "input_schema": {
        "type": "object",
        "required": ["parque", "minutos"],
        "properties": {"parque": {"type": "string"}, "minutos": {"type": "integer"}},
    },
}


def regar(datos: dict[str, Any]) -> str:
    programa.append((str(datos.get("parque", "Alameda")), datos.get("minutos", 15)))
    return f"Programado: {programa[-1]}"


def planificar(orden: str) -> None:
    cliente = Anthropic()
    hilo: list[Any] = [{"role": "user", "content": orden}]
    for _ in range(5):
        with cliente.messages.stream(
            model="claude-haiku-5-5", max_tokens=1024, tools=[REGAR], messages=hilo
        ) as flujo:
            mensaje = flujo.get_final_message()
        if mensaje.stop_reason == "refusal":
            raise SystemExit("Orden rechazada.")
        llamadas = [b for b in mensaje.content if b.type == "tool_use"]
        if not llamadas:
            return
        hilo.append(mensaje.to_param())
        hilo.append(
            {
                "role": "user",
                "content": [
                    {"type": "tool_result", "tool_use_id": b.id, "content": regar(b.input)}
                    for b in llamadas
                ],
            }
        )


if __name__ == "__main__":
    planificar("Riega la Alameda 20 minutos y el Botánico 35.")
    print(programa)
