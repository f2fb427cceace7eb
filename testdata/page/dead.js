// Opens the stage `built`, and reports its faded values and the names of its values.
[...document.querySelectorAll("nav button")].find(tab => tab.textContent === "built").click();
const listText = selector => [...document.querySelectorAll("section")[1].querySelectorAll(selector)].map(each => each.textContent.trim());
document.title = `dead=${listText(".dead .op")} names=${listText(".names")}`;
