"""Responde a los clientes de la tienda de vinilos."""

from anthropic import Anthropic, beta_tool

EXISTENCIAS = {"kind of blue": 3, "la leyenda del tiempo": 1}
PRECIOS = {"kind of blue": 27.5, "la leyenda del tiempo": 32.0}


@beta_tool
def existencias(disco: str) -> str:
    """Unidades disponibles de un disco."""
    return str(EXISTENCIAS.get(disco.lower(), 0))


@beta_tool
def precio(disco: str) -> str:
    """Precio de un disco en euros."""
    return str(PRECIOS.get(disco.lower(), "sin precio"))


def atender(pregunta: str) -> str:
    final = (
        Anthropic()
        .beta.messages.tool_runner(
            model="claude-sonnet-5",
            max_tokens=2048,
            max_iterations=15,
            tools=[existencias, precio],
            tool_choice={"type": "any"},
            messages=[{"role": "user", "content": pregunta}],
        )
        .until_done()
    )
    if final.stop_reason != "end_turn":
        return "Ahora mismo no podemos responder."
    return "".join(b.text for b in final.content if b.type == "text")


if __name__ == "__main__":
    print(atender("¿Tenéis Kind of Blue? ¿Cuánto cuesta?"))
