const filters = document.getElementById("filters");
const cases = [...document.querySelectorAll(".case")].map((element) => ({
  element,
  text: [...element.querySelectorAll(".searched")].map((part) => part.textContent).join(" ").toLowerCase(),
}));

function applyFilters() {
  const chosen = new FormData(filters);
  const words = chosen.get("text").toLowerCase().split(/\s+/);
  for (const { element, text } of cases) {
    element.hidden = !(
      chosen.getAll("outcome").includes(element.dataset.outcome) &&
      ["", element.dataset.suite].includes(chosen.get("suite")) &&
      words.every((word) => text.includes(word))
    );
  }
  const shown = cases.filter(({ element }) => !element.hidden).length;
  filters.elements.shown.value = `${shown} of ${cases.length} shown`;
}

filters.addEventListener("input", applyFilters);
filters.addEventListener("submit", (event) => event.preventDefault());
applyFilters();
