#include "query/loops/ports.h"

#include <cJSON.h>
#include <math.h>
#include <string.h>

/* Pressures come rounded to two decimals. */
static const double ROUNDING = 0.0101;

enum { MAX_TRIED_SETS = 512 };

static PortSet port_bit(size_t port) {
    return (PortSet)1 << port;
}

static double size_of(PortSet ports) {
    return __builtin_popcountll(ports);
}

/* Whether `share` on each of these ports adds up to whole cycles, as the work of a uop does. */
static bool is_whole(PortSet ports, double share) {
    const double cycles = share * size_of(ports);
    return cycles > 0.5 && fabs(cycles - round(cycles)) <= ROUNDING * size_of(ports);
}

static Span family_of(const char *name) {
    return span_before(span_of(name), strcspn(name, "0123456789"));
}

/* The ports that may share the uop which puts the least pressure on `lightest`: the first of these to add up
 * to whole cycles, among its like-named ports and then among all. First those with just that pressure, then
 * those with more too, since a narrower uop may lie on top. */
static PortSet find_group(const double pressure[MAX_PORTS], const PortNames *names, size_t lightest) {
    PortSet used = 0;
    PortSet equal = 0;
    PortSet family = 0;
    for (size_t port = 0; port < names->count; port++) {
        if (pressure[port] <= ROUNDING)
            continue;
        used |= port_bit(port);
        equal |= pressure[port] - pressure[lightest] <= ROUNDING ? port_bit(port) : 0;
        family |=
            span_equal(family_of(names->names[port]), family_of(names->names[lightest])) ? port_bit(port) : 0;
    }
    const PortSet choices[] = {equal & family, equal, family, used};
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (is_whole(choices[i], pressure[lightest]))
            return choices[i];
    return used;
}

static size_t find_lightest(const double pressure[MAX_PORTS], size_t count) {
    size_t lightest = count;
    for (size_t port = 0; port < count; port++)
        if (pressure[port] > ROUNDING && (lightest == count || pressure[port] < pressure[lightest]))
            lightest = port;
    return lightest;
}

static bool read_pressure(const cJSON *object, PortNames *names, Arena *arena, double pressure[MAX_PORTS]) {
    for (const cJSON *entry = object->child; entry; entry = entry->next) {
        size_t port = 0;
        while (port < names->count && strcmp(names->names[port], entry->string) != 0)
            port++;
        if (port == MAX_PORTS || !cJSON_IsNumber(entry) || !isfinite(entry->valuedouble))
            return false;
        if (port == names->count)
            names->names[names->count++] = arena_copy_text(arena, entry->string);
        pressure[port] = entry->valuedouble;
    }
    return true;
}

bool ports_read(const char *json, PortNames *names, Arena *arena, PortDemands *demands) {
    double pressure[MAX_PORTS] = {0};
    cJSON *const object = cJSON_Parse(json);
    const bool is_read = cJSON_IsObject(object) && read_pressure(object, names, arena, pressure);
    *demands = (PortDemands){.items = ARENA_NEW(arena, PortDemand, (size_t)cJSON_GetArraySize(object) + 1)};
    cJSON_Delete(object);
    if (!is_read || !demands->items)
        return false;
    for (size_t lightest; (lightest = find_lightest(pressure, names->count)) < names->count;) {
        const double share = pressure[lightest];
        const PortSet group = find_group(pressure, names, lightest);
        const double cycles = share * size_of(group);
        demands->items[demands->count++] =
            (PortDemand){group, is_whole(group, share) ? round(cycles) : cycles};
        for (size_t port = 0; port < names->count; port++)
            pressure[port] -= group & port_bit(port) ? share : 0;
    }
    return true;
}

static PortDemand *find_demand(const PortLoad *load, PortSet ports) {
    ARRAY_EACH (PortDemand, demand, load)
        if (demand->ports == ports)
            return demand;
    return NULL;
}

bool ports_add(PortLoad *load, PortDemands demands) {
    for (size_t i = 0; i < demands.count; i++) {
        PortDemand *const known = find_demand(load, demands.items[i].ports);
        if (known)
            known->cycles += demands.items[i].cycles;
        else if (!ARRAY_PUSH(load, demands.items[i]))
            return false;
    }
    return true;
}

static double forced_on(const PortLoad *load, PortSet ports) {
    double cycles = 0;
    ARRAY_EACH (const PortDemand, demand, load)
        cycles += demand->ports & ~ports ? 0 : demand->cycles;
    return cycles / size_of(ports);
}

static void add_once(PortSet sets[MAX_TRIED_SETS], size_t *count, PortSet ports) {
    for (size_t i = 0; i < *count; i++)
        if (sets[i] == ports)
            return;
    if (*count < MAX_TRIED_SETS)
        sets[(*count)++] = ports;
}

/* The busiest set is a union of groups that overlap. */
PortDemand ports_busiest(const PortLoad *load) {
    PortSet sets[MAX_TRIED_SETS];
    size_t count = 0;
    ARRAY_EACH (const PortDemand, demand, load)
        add_once(sets, &count, demand->ports);
    PortDemand busiest = {0};
    for (size_t i = 0; i < count; i++) {
        const double cycles = forced_on(load, sets[i]);
        if (cycles > busiest.cycles)
            busiest = (PortDemand){sets[i], cycles};
        ARRAY_EACH (const PortDemand, demand, load)
            if ((demand->ports & sets[i]) && (demand->ports & ~sets[i]))
                add_once(sets, &count, sets[i] | demand->ports);
    }
    return busiest;
}
