// A light BVH picks one of many lights in logarithmic time, in proportion to about how much each
// gives a point (after Conty Estevez and Kulla, 2018). It is a full binary tree, in which node n has
// the children 2n and 2n + 1. light_trees.py builds it.

// #import trace/sources

const ONE_MINUS_EPSILON = 0.99999994;  // the largest f32 below 1

// A choice between two things uses up only a part of a random number. This stretches the part of
// [0, 1) that led to the choice into the whole, for the next choice. Stratification survives.
fn reuse_random(u: f32, probability_of_first: f32, chose_first: bool) -> f32 {
    let start = select(probability_of_first, 0.0, chose_first);
    let width = select(1.0 - probability_of_first, probability_of_first, chose_first);
    return min((u - start) / max(width, 1e-30), ONE_MINUS_EPSILON);
}

struct LightChoice {
    leaf: u32,
    pmf: f32,  // the probability of that leaf
    u: f32,    // a random number that is still unused
}

// Walk down from the root, choosing a child at random.
fn sample_light_tree(tree: LightTree, point: vec3f, u: f32) -> LightChoice {
    var choice = LightChoice(0u, 1.0, u);
    for (var level = 0u; level < tree.levels; level++) {
        let left = left_probability(tree, (1u << level) + choice.leaf, point);
        let goes_left = choice.u < left;
        choice.leaf = 2u * choice.leaf + u32(!goes_left);
        choice.pmf *= select(1.0 - left, left, goes_left);
        choice.u = reuse_random(choice.u, left, goes_left);
    }
    return choice;
}

// Walk up from the leaf, multiplying the probabilities of the choices that lead to it.
fn light_tree_pmf(tree: LightTree, point: vec3f, leaf: u32) -> f32 {
    var pmf = 1.0;
    for (var level = 0u; level < tree.levels; level++) {
        let node = ((1u << tree.levels) + leaf) >> level;
        let left = left_probability(tree, node / 2u, point);
        pmf *= select(1.0 - left, left, node % 2u == 0u);
    }
    return pmf;
}

// A child's importance is its power over its squared distance. Both are multiplied by both
// distances here, which saves two divisions.
fn left_probability(tree: LightTree, node: u32, point: vec3f) -> f32 {
    let row = tree.first_row + 3u * node;
    let powers = source_row(row + 2u).xy;
    let left = powers.x * mean_distance2(source_row(row + 1u), point);
    let right = powers.y * mean_distance2(source_row(row), point);
    return select(0.5, left / (left + right), left + right > 0.0);
}

// To the lights in a bounding sphere, which is given as a centre and a squared radius.
fn mean_distance2(sphere: vec4f, point: vec3f) -> f32 {
    return dot(sphere.xyz - point, sphere.xyz - point) + sphere.w;
}
