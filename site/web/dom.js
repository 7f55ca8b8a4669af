"use strict";
// Building the page. Strings only ever become text nodes and attribute values.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number>} Attributes */
/** @typedef {Record<string, string>} Route */

/**
 * @template {Element} T
 * @param {T} node
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
function fill(node, attributes, children) {
    for (const [name, value] of Object.entries(attributes))
        node.setAttribute(name, String(value));
    for (const child of children.flat())
        if (child)
            node.append(child);
    return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} attributes a string is the class
 * @param {(Child | Child[])[]} children
 */
function html(tag, attributes, ...children) {
    const named = typeof attributes !== "string" ? attributes : attributes ? {class: attributes} : {};
    return fill(document.createElement(tag), /** @type {Attributes} */ (named), children);
}

/** @param {string} tag @param {Attributes} attributes @param {(Child | Child[])[]} children */
function svg(tag, attributes, ...children) {
    return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {Route} route */
function address(route) {
    return "#" + new URLSearchParams(Object.entries(route).filter(([, value]) => value)).toString();
}

/** @param {Route} route @param {(Child | Child[])[]} children */
function link(route, ...children) {
    return html("a", {href: address(route)}, ...children);
}

/**
 * As the command line writes it: 4, 0.33, 0.0625.
 * @param {Figure | undefined} value
 */
function figure(value) {
    if (typeof value !== "number")
        return "–";
    return String(Number(Math.abs(value) < 0.1 ? value.toPrecision(3) : value.toFixed(2)));
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
    return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Titles that begin with # head columns of numbers.
 * @param {string} kind
 * @param {string[]} titles
 * @param {Child[]} bodies
 */
function table(kind, titles, bodies) {
    const heads = titles.map(title => html("th", title.startsWith("#") ? "number" : "", title.replace("#", "")));
    return html("div", "scroll", html("table", kind, html("thead", "", html("tr", "", heads)), bodies));
}

/**
 * Links that set one part of the route.
 * @param {Route} route
 * @param {string} key
 * @param {string} chosen
 * @param {[value: string, label: string][]} choices
 */
function tabs(route, key, chosen, choices) {
    return choices.length > 1 && html("nav", "tabs", choices.map(([value, label]) =>
        html("a", {href: address({...route, [key]: value}), "aria-current": String(value === chosen)}, label)));
}

/**
 * The same as a menu.
 * @param {Route} route
 * @param {string} key
 * @param {string} chosen
 * @param {[value: string, label: string][]} choices
 */
function menu(route, key, chosen, choices) {
    const select = html("select", {"aria-label": key}, choices.map(([value, text]) => html("option", {value}, text)));
    select.value = chosen;
    select.addEventListener("change", () => location.assign(address({...route, [key]: select.value})));
    return select;
}

/**
 * @template T
 * @param {Iterable<T>} items
 * @param {(item: T) => string} keyOf
 */
function groupBy(items, keyOf) {
    /** @type {Map<string, T[]>} */
    const groups = new Map();
    for (const item of items) {
        const key = keyOf(item), group = groups.get(key);
        if (group)
            group.push(item);
        else
            groups.set(key, [item]);
    }
    return groups;
}

const byName = new Intl.Collator("en", {numeric: true}).compare;
