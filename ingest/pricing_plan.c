#include "ingest/pricing.h"

static size_t count_new_classes(const Core *core, const bool *is_priced) {
    size_t count = 0;
    for (size_t i = 0; i < core->gaps.count; i++)
        count += !is_priced[i] && !core->gaps.items[i].reason;
    return count;
}

static const Core *richest_core(const Cores *cores, const Core *model, const bool *is_priced) {
    const Core *richest = NULL;
    size_t most = 0;
    ARRAY_EACH (const Core, core, cores) {
        const size_t count = cores_share_model(core, model) ? count_new_classes(core, is_priced) : 0;
        if (count > most) {
            richest = core;
            most = count;
        }
    }
    return richest;
}

static bool add_list(const Catalogue *catalogue, const Core *core, bool *is_priced, PriceLists *lists) {
    if (!ARRAY_PUSH(lists, (PriceList){.core = core}))
        return false;
    PriceList *const list = &lists->items[lists->count - 1];
    ARRAY_EACH (const CatalogueForm, form, &catalogue->forms) {
        if (!form->quarantine && !is_priced[form->feature_class] &&
            !core->gaps.items[form->feature_class].reason &&
            !ARRAY_PUSH(&list->prices, (Price){form, cost_unknown()}))
            return false;
    }
    for (size_t i = 0; i < core->gaps.count; i++)
        is_priced[i] = is_priced[i] || !core->gaps.items[i].reason;
    return true;
}

bool pricing_plan(const Catalogue *catalogue, const Cores *cores, PriceLists *lists, Error *error) {
    bool *const is_priced = malloc(catalogue->classes.count + 1);
    bool planned = is_priced != NULL;
    ARRAY_EACH (const Core, model, cores) {
        const Core *first = cores->items;
        while (first < model && !cores_share_model(first, model))
            first++;
        if (!planned || first < model)
            continue;
        memset(is_priced, 0, catalogue->classes.count);
        for (const Core *core; planned && (core = richest_core(cores, model, is_priced));)
            planned = add_list(catalogue, core, is_priced, lists);
    }
    free(is_priced);
    return planned || FAIL_MEMORY(error);
}

void price_lists_release(PriceLists *lists) {
    ARRAY_EACH (PriceList, list, lists) {
        ARRAY_RELEASE(&list->prices);
        arena_release(&list->arena);
    }
    ARRAY_RELEASE(lists);
}
