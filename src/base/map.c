#include "clusterstat/map.h"

#include <string.h>

struct cs_map_entry {
    const char *key;
    void *value;
    uint64_t hash;
};

/* One-to-one in each argument, so no single damaged word goes unnoticed. */
static uint64_t mix(uint64_t state, uint64_t word)
{
    state = (state ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return state ^ (state >> 29);
}

static uint64_t word_at(const unsigned char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

uint64_t cs_hash(const void *bytes, size_t length)
{
    const unsigned char *at = bytes;
    uint64_t state = mix(1, length);
    if (length >= 64) {
        /* Four lanes keep the multiplier busy. */
        uint64_t a = 1, b = 2, c = 3, d = 4;
        for (; length >= 32; at += 32, length -= 32) {
            a = mix(a, word_at(at));
            b = mix(b, word_at(at + 8));
            c = mix(c, word_at(at + 16));
            d = mix(d, word_at(at + 24));
        }
        state = mix(mix(mix(mix(state, a), b), c), d);
    }
    for (; length >= 8; at += 8, length -= 8)
        state = mix(state, word_at(at));
    uint64_t tail = 0;
    for (size_t i = 0; i < length; i++)
        tail |= (uint64_t)at[i] << (8 * i);
    return mix(mix(state, tail), 0);
}

static struct cs_map_entry *find(const struct cs_map *map, const char *key, uint64_t hash)
{
    size_t mask = map->capacity - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        struct cs_map_entry *entry = &map->entries[at];
        if (!entry->key ||
            (entry->hash == hash && (entry->key == key || strcmp(entry->key, key) == 0)))
            return entry;
    }
}

void *cs_map_get(const struct cs_map *map, const char *key)
{
    if (!key || !map->count)
        return NULL;
    return find(map, key, cs_hash(key, strlen(key)))->value;
}

static void grow(struct cs_arena *arena, struct cs_map *map)
{
    struct cs_map old = *map;
    map->capacity = old.capacity ? 4 * old.capacity : 16;
    map->entries = CS_NEW(arena, struct cs_map_entry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *find(map, old.entries[i].key, old.entries[i].hash) = old.entries[i];
}

void **cs_map_slot(struct cs_arena *arena, struct cs_map *map, const char *key)
{
    if (4 * map->count >= 3 * map->capacity)
        grow(arena, map);
    uint64_t hash = cs_hash(key, strlen(key));
    struct cs_map_entry *entry = find(map, key, hash);
    if (!entry->key) {
        entry->key = key;
        entry->hash = hash;
        map->count++;
    }
    return &entry->value;
}

void cs_map_put(struct cs_arena *arena, struct cs_map *map, const char *key, const void *value)
{
    *cs_map_slot(arena, map, key) = (void *)value;
}

struct cs_numbered {
    const void *item;
    size_t number;
};

static struct cs_numbered *find_item(const struct cs_numbering *numbering, const void *item)
{
    size_t mask = numbering->capacity - 1, at = mix(0, (uintptr_t)item) & mask;
    while (numbering->entries[at].item && numbering->entries[at].item != item)
        at = (at + 1) & mask;
    return &numbering->entries[at];
}

size_t cs_number_of(struct cs_arena *arena, struct cs_numbering *numbering, const void *item)
{
    if (2 * numbering->count >= numbering->capacity) {
        struct cs_numbering old = *numbering;
        numbering->capacity = old.capacity ? 4 * old.capacity : 64;
        numbering->entries = CS_NEW(arena, struct cs_numbered, numbering->capacity);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.entries[i].item)
                *find_item(numbering, old.entries[i].item) = old.entries[i];
    }
    struct cs_numbered *entry = find_item(numbering, item);
    if (!entry->item)
        *entry = (struct cs_numbered){item, numbering->count++};
    return entry->number;
}
