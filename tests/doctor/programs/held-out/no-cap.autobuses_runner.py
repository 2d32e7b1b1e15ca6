"""Información de paradas de la empresa municipal de transportes."""

import anthropic
from anthropic import beta_tool

ESPERAS = {101: "línea 4 en 3 min", 215: "línea 12 en 9 min"}
AVISOS = {4: "desvío por obras en la calle Mayor"}


@beta_tool
def proxima_llegada(parada: int) -> str:
    """Próximo autobús que llega a una parada."""
    return ESPERAS.get(parada, "parada desconocida")


@beta_tool
def incidencias(linea: int) -> str:
    """Avisos vigentes de una línea."""
    return AVISOS.get(linea, "sin incidencias")


def main() -> None:
    cliente = anthropic.Anthropic(max_retries=2, timeout=30)
    turnos = cliente.beta.messages.tool_runner(
        model="claude-sonnet-5-6",
        max_tokens=4096,
        tools=[proxima_llegada, incidencias],
        messages=[{"role": "user", "content": "Estoy en la parada 101, ¿cuánto falta?"}],
    )
    for mensaje in turnos:
        if mensaje.stop_reason in ("refusal", "max_tokens"):
            raise SystemExit("Consulte el panel de la parada.")
        for bloque in mensaje.content:
            if bloque.type == "text":
                print(bloque.text)


if __name__ == "__main__":
    main()
