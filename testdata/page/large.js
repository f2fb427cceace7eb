// For a function of thousands of values. Clicks a Mul far down, and reports whether the source follows,
// and whether the document stays small: that bounds the cost of layout and of each click.
const [sourceText, ssaText] = document.querySelectorAll("section:not(.folded) .text");
ssaText.scrollTop = ssaText.scrollHeight * 0.8;
ssaText.dispatchEvent(new Event("scroll"));
const product = [...ssaText.querySelectorAll(".row")].findLast(row => row.textContent.includes("Mul"));
product.click();
const line = sourceText.querySelector(".near"), offset = line.getBoundingClientRect().top, number = parseInt(line.textContent);
document.title = `follows=${number > 1000 && product.textContent.includes(`(${number})`)} visible=${offset > 0 && offset < innerHeight} small=${document.querySelectorAll("*").length < 8000}`;
