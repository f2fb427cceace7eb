// Reports the graph of an array program, and the source lines that a click on its last node highlights.
const nodes = [...document.querySelectorAll("section:not(.folded) .node")];
nodes.at(-1).click();
const lines = [...document.querySelector("section").querySelectorAll(".near .number")].map(each => +each.textContent);
document.title = `nodes=${nodes.length} edges=${document.querySelectorAll(".nodes path").length} lines=${lines} ${nodes[0].innerText.replaceAll("\n", "; ")}`;
