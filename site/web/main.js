// The address after the # is the whole state of the page, so every view can be shared.

const view = /** @type {HTMLElement} */ (document.getElementById("view"));
const searchBox = /** @type {HTMLInputElement} */ (document.getElementById("search"));
/** @type {Catalogue | undefined} */
let loadedCatalogue;
let latestVisit = 0;

/** @returns {Route} */
function currentRoute() {
    return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** @param {Route} route @returns {Promise<Child[]>} */
async function viewOf(route) {
    /** @type {[Overview, Contents]} */
    const documents = await Promise.all([load("overview"), load("contents")]);
    const catalogue = loadedCatalogue = loadedCatalogue || new Catalogue(...documents);
    if (route.q && route.q.trim())
        return searchView(catalogue, route);
    if (route.form)
        return formView(catalogue, route);
    if (route.core)
        return coreView(catalogue, route);
    if (route.page === "kernels")
        return kernelsView(catalogue, route);
    if (route.page === "sources")
        return sourcesView(catalogue, route);
    return route.page === "cores" ? coresView(catalogue) : homeView(catalogue);
}

async function show() {
    const visit = ++latestVisit, route = currentRoute(), hash = location.hash;
    const children = await viewOf(route).catch(
        (/** @type {Error} */ error) => [html("p", {class: "empty", role: "alert"}, error.message)]);
    if (visit !== latestVisit)
        return;
    const title = [route.q || route.form || route.core || route.page, "perfdb"].filter(Boolean).join(" · ");
    if (title !== document.title)
        scrollTo(0, 0);
    document.title = title;
    view.replaceChildren();
    fill(view, {"data-shown": hash}, children);
}

function follow() {
    searchBox.value = currentRoute().q || "";
    show();
}

/** @param {KeyboardEvent} event */
function moveByKey(event) {
    const stops = [searchBox, ...view.querySelectorAll(".hits a")].map(stop => /** @type {HTMLElement} */ (stop));
    const place = stops.findIndex(stop => stop === event.target);
    if (event.key === "Enter" && place === 0 && stops[1])
        stops[1].click();
    const step = place < 0 ? 0 : event.key === "ArrowDown" ? 1 : event.key === "ArrowUp" ? -1 : 0;
    const next = step ? stops[place + step] : event.key === "/" && !(event.target instanceof HTMLInputElement) &&
        searchBox;
    if (next) {
        event.preventDefault();
        next.focus();
    }
}

searchBox.addEventListener("input", () => {
    // One search is one step in the history, however many letters it has.
    history[currentRoute().q ? "replaceState" : "pushState"](null, "", address({q: searchBox.value}));
    show();
});
// A failure shows when the search itself asks again.
searchBox.addEventListener("focus", () => load("index").catch(() => null));
addEventListener("keydown", moveByKey);
addEventListener("hashchange", follow);
follow();
