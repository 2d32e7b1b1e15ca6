"""Traspasos entre tiendas, de uno en uno."""

from typing import Any

from anthropic import Anthropic

traspasos: list[str] = []
TRASPASAR: Any = {
    "name": "traspasar",
    "description": "Envía un artículo a otra tienda.",
    "input_schema": {"type": "object", "properties": {"articulo": {"type": "string"}}},
}


def atender(llamadas: list[Any]) -> list[dict[str, Any]]:
    primera, *resto = llamadas
    traspasos.append(str(primera.input.get("articulo")))
    return [{"type": "tool_result", "tool_use_id": primera.id, "content": "Anotado."}] + [
        {
            "type": "tool_result",
            "tool_use_id": otra.id,
            "is_error": True,
            "content": "No ejecutado: solo un traspaso por turno.",
        }
        for otra in resto
    ]


def main() -> None:
    cliente = Anthropic()
    hilo: list[Any] = [{"role": "user", "content": "Manda a Soria el abrigo y las botas."}]
    for quedan in range(5, -1, -1):
        r = cliente.messages.create(
            model="claude-sonnet-5-6",
            max_tokens=2048,
            tools=[TRASPASAR],
            messages=hilo,
            tool_choice={"type": "auto"} if quedan else {"type": "none"},
        )
        if r.stop_reason == "refusal":
            raise RuntimeError("El modelo ha rechazado la petición.")
        llamadas = [b for b in r.content if b.type == "tool_use"]
        if r.stop_reason != "tool_use" or not llamadas:
            print("".join(b.text for b in r.content if b.type == "text"))
            break
        hilo += [r.to_param(), {"role": "user", "content": atender(llamadas)}]
    print(traspasos)


if __name__ == "__main__":
    main()
