// Loading documents by need, each once.

const STAMP = document.body.dataset.stamp;
/** @type {Map<string, Promise<unknown>>} */
const requests = new Map();
/** @type {Map<string, string>} */
const deliveries = new Map();

/**
 * Each data file calls this.
 * @param {string} stamp
 * @param {string} name
 * @param {string} json
 */
function deliver(stamp, name, json) {
    if (stamp === STAMP)
        deliveries.set(name, json);
}

/** @param {string} name */
async function request(name) {
    const script = html("script", {src: `perfdb-files/${name}.js?${STAMP}`});
    await new Promise(resolve => {
        script.onload = script.onerror = resolve;
        document.head.append(script);
    });
    script.remove();
    const json = deliveries.get(name);
    if (!deliveries.delete(name) || json === undefined) {
        requests.delete(name);
        throw new Error(`perfdb-files/${name}.js is missing or belongs to another export. Reload the page.`);
    }
    return /** @type {unknown} */ (JSON.parse(json));
}

/**
 * @template T
 * @param {string} name
 * @returns {Promise<T>}
 */
function load(name) {
    const pending = requests.get(name) || request(name);
    requests.set(name, pending);
    return /** @type {Promise<T>} */ (pending);
}

/** @typedef {StoredCore & {id: number, aliases: string[], description: string}} Core */

/** What every view needs. */
class Catalogue {
    /** @param {Overview} overview @param {Contents} contents */
    constructor(overview, contents) {
        this.contents = contents;
        this.formCount = overview.forms;
        this.sources = overview.sources;
        /** @type {Record<number, Core>} */
        this.coreById = {};
        for (const [key, core] of Object.entries(overview.cores)) {
            const id = Number(key), [description, ...aliases] = contents.names[id];
            this.coreById[id] = {...core, id, description, aliases};
        }
        this.cores = Object.values(this.coreById).sort((a, b) => byName(a.name, b.name));
    }

    /** @param {string} name @param {string | undefined} isa */
    findCore(name, isa) {
        return this.cores.find(core => (!isa || core.isa === isa) &&
            (core.name === name || core.aliases.includes(name)));
    }

    /**
     * The file that holds an opcode, if any does.
     * @param {string} opcode
     * @returns {Promise<Forms> | null}
     */
    loadForms(opcode) {
        const place = this.contents.forms.filter(first => first <= opcode).length - 1;
        return place < 0 ? null : load(`forms-${place}`);
    }

    /**
     * @template T
     * @param {"spellings" | "pairs" | "kernels"} series
     * @param {string} key
     * @returns {Promise<T[]>}
     */
    async loadList(series, key) {
        const place = this.contents[series].indexOf(key);
        return place < 0 ? [] : load(`${series}-${place}`);
    }
}
