// Disponibilidad de entradas del auditorio.
import Anthropic from "@anthropic-ai/sdk";

const butacas = new Map([["viernes", 42], ["sábado", 0]]);
const tools: Anthropic.Tool[] = [{
  name: "butacas_libres",
  description: "Butacas libres para la función de un día.",
  input_schema: { type: "object", properties: { dia: { type: "string" } }, required: ["dia"] },
}];

function consultar(llamada: Anthropic.ToolUseBlock): Anthropic.ToolResultBlockParam {
  const dia = String((llamada.input as { dia?: unknown }).dia).toLowerCase();
  const content = String(butacas.get(dia) ?? "no hay función");
  return { type: "tool_result", tool_use_id: llamada.id, content };
}

const cliente = new Anthropic();
const messages: Anthropic.MessageParam[] = [
  { role: "user", content: "¿Quedan entradas para el viernes o el sábado?" },
];
while (true) {
  const r = await cliente.messages.create({
    model: "claude-haiku-5-5", max_tokens: 2048, tools, messages,
  });
  if (r.stop_reason === "refusal") throw new Error("Consulta rechazada por el modelo.");
  if (r.stop_reason !== "tool_use" || messages.length > 30) {
    const texto = r.content.flatMap((b) => (b.type === "text" ? [b.text] : [])).join("");
    console.log(r.stop_reason === "end_turn" && texto ? texto : "Llame a taquilla.");
    break;
  }
  const resultados = r.content.filter((b) => b.type === "tool_use").map(consultar).reverse();
  messages.push({ role: "assistant", content: r.content }, { role: "user", content: resultados });
}
