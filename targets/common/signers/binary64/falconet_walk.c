#include "falconet_walk.h"
#include "falconet_portable.h"

#define BOTTOM FALCONET_BOTTOM_SLOTS

/*
 * Each walk is a loop over the bottom nodes, from last to first; `left` counts their slots not yet
 * done. On the way to the next it turns at one node from the first child to the second, and then
 * goes down through first children. At the start it goes down from the root.
 */
FALCONET_INLINE size_t slots_at_turn(size_t left)
{
    return left == FALCONET_SLOTS ? FALCONET_SLOTS : 2 * (left & (0 - left));
}

/* The half of a node that the way takes, as an offset: `slots` for that of t1 and d', else 0. */
FALCONET_INLINE size_t half_taken(size_t left, size_t slots)
{
    return (2 * left - slots) & slots;
}

/* The child on that way. Its own diagonals take the two halves of its parent's. */
static void child_node(falconet_node *child, const falconet_node *root, size_t left, size_t slots)
{
    size_t start = 2 * left - slots;
    falconet_f64 *e = (start < FALCONET_SLOTS ? root->a : root->d_prime) + start % FALCONET_SLOTS;
    child->a = e;
    child->d_prime = e + slots / 2;
    falconet_split_diagonal(e, child->m, slots);
    falconet_ldl(child->m, child->d_prime, e, e, slots / 2);
}

/* Below the root, a node of k slots has `room` x k of the spare: t0, t1 and, if 3, its m. */
typedef struct {
    falconet_complex *root, *child, *deeper;
    size_t room;
} walk_targets;

static falconet_complex *target_of(const walk_targets *targets, size_t slots)
{
    if (slots >= FALCONET_SLOTS / 2) {
        return slots == FALCONET_SLOTS ? targets->root : targets->child;
    }
    return targets->deeper + targets->room * (FALCONET_SLOTS / 2 - 2 * slots);
}

static void go_down(const walk_targets *targets, size_t left, size_t slots)
{
    falconet_split(target_of(targets, slots / 2),
                   target_of(targets, slots) + half_taken(left, slots), slots);
}

static void turn(const walk_targets *targets, const falconet_complex *m, size_t slots)
{
    falconet_complex *t = target_of(targets, slots);
    falconet_merge_and_correct(t, t + slots, target_of(targets, slots / 2), m, slots);
}

/* Leave every node whose second child is done. */
static void go_up(const walk_targets *targets, size_t left)
{
    for (size_t slots = 2 * BOTTOM; slots <= FALCONET_SLOTS && (left & (slots - 1)) == 0;
         slots *= 2) {
        falconet_merge(target_of(targets, slots), target_of(targets, slots / 2), slots);
    }
}

FALCONET_PORTABLE(void, falconet_walk)
(falconet_walker *walker, falconet_complex t[FALCONET_N], const falconet_node *root,
 falconet_complex *spare)
{
    /* The deeper nodes also take the place of the child's t0, which is split anew at its turn. */
    const walk_targets targets = {t, spare + FALCONET_SLOTS, spare, 3};
    for (size_t left = FALCONET_SLOTS; left > 0; left -= BOTTOM) {
        size_t slots = slots_at_turn(left);
        if (slots == FALCONET_SLOTS / 2) {
            go_down(&targets, left + slots / 2, FALCONET_SLOTS);
        }
        if (left < FALCONET_SLOTS) {
            turn(&targets,
                 slots == FALCONET_SLOTS ? root->m : target_of(&targets, slots) + 2 * slots, slots);
        }
        falconet_node child;
        do {
            go_down(&targets, left, slots);
            child.m = target_of(&targets, slots / 2) + slots;
            child_node(&child, root, left, slots);
            slots /= 2;
        } while (slots > BOTTOM);
        falconet_walk_fresh_bottom(walker, target_of(&targets, BOTTOM), &child);
        go_up(&targets, left - BOTTOM);
    }
}

FALCONET_PORTABLE(void, falconet_store_tree)(falconet_walker *walker, const falconet_node *root)
{
    falconet_complex *next = root->m + FALCONET_SLOTS;
    for (size_t left = FALCONET_SLOTS; left > 0; left -= BOTTOM) {
        size_t slots = slots_at_turn(left);
        falconet_node child;
        do {
            child.m = next;
            child_node(&child, root, left, slots);
            slots /= 2;
            next += slots;
        } while (slots > BOTTOM);
        falconet_store_bottom(walker, next, &child);
        next += FALCONET_BELOW_BOTTOM;
    }
}

/* The complex numbers in a stored node, with all below it. */
static size_t stored_size(size_t slots)
{
    size_t size = 2;
    for (size_t k = 2; k <= slots; k *= 2) {
        size = k + 2 * size;
    }
    return size;
}

FALCONET_PORTABLE(void, falconet_walk_stored)
(falconet_walker *walker, falconet_complex t[FALCONET_N],
 const falconet_complex tree[FALCONET_TREE_SLOTS], falconet_complex *spare)
{
    const walk_targets targets = {t, spare, spare + FALCONET_SLOTS, 2};
    const falconet_complex *next = tree + FALCONET_SLOTS;
    for (size_t left = FALCONET_SLOTS; left > 0; left -= BOTTOM) {
        size_t slots = slots_at_turn(left);
        if (left < FALCONET_SLOTS) {
            turn(&targets, next - stored_size(slots / 2) - slots, slots);
        }
        for (; slots > BOTTOM; slots /= 2) {
            go_down(&targets, left, slots);
            next += slots / 2;
        }
        falconet_walk_bottom(walker, target_of(&targets, BOTTOM), next - BOTTOM, next);
        next += FALCONET_BELOW_BOTTOM;
        go_up(&targets, left - BOTTOM);
    }
}
