// For the page of collatz.ssa. Clicks the Mul, and reports what is highlighted.
const sections = [...document.querySelectorAll("section:not(.folded)")];
const findByText = (section, text) => [...section.querySelectorAll(".row")].find(row => row.textContent.includes(text));
const getHighlighted = section => [...section.querySelectorAll(".near")].map(row => row.textContent).join();
const report = [`columns=${sections.length}`];
report.push(`visible=${sections.every(each => each.querySelector(".row").offsetHeight && each.getBoundingClientRect().right <= innerWidth + 1)}`);

findByText(sections[1], "Mul").querySelector(".value").click();
report.push(`source=${getHighlighted(sections[0]).includes("triple = Mul")}`);
report.push(`uses=${sections[1].querySelectorAll(".lit").length}`);
report.push(`assembly=${/lea|imul/.test(getHighlighted(sections[2]))}`);
report.push(`register=${/ : r\w+/.test(findByText(sections[1], "Phi").textContent)}`);

findByText(sections[1], "Phi").querySelector(".value").dispatchEvent(new MouseEvent("click", { bubbles: true, shiftKey: true }));
report.push(`colors=${new Set([...sections[1].querySelectorAll(".lit")].map(each => getComputedStyle(each).backgroundColor)).size}`);

findByText(sections[1], "b1:").querySelector(".fold").click();
report.push(`folded=${!findByText(sections[1], "InitMem")}`);
document.title = report.join(" ");
