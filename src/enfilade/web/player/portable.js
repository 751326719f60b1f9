// @ts-nocheck: mypy checks the Python.
import { np, py } from "./python.js";
import { cast } from "./triangles.js";
import { separations } from "./triangles.js";
export class Pose {
static of($position, $target, $up, $fov, $height, $aperture, $focus, $orthographic) { let $distance; let $shown; 
$distance = py.float(py.length(np.subtract($target, $position)));
$shown = py.or(py.float($height[0]), () => np.multiply(np.multiply(2, $distance), py.float(np.tan(np.divide(np.radians($fov[0]), 2)))));
return new Pose($position, $target, $up, py.float($fov[0]), (py.bool($orthographic[0]) ? $shown : null), undefined, py.float($aperture[0]), py.float($focus[0]), undefined, undefined);
}
get distance() { 
return py.float(py.length(np.subtract(this.target, this.position)));
}
get tanHalfFov() { 
return py.float(np.tan(np.divide(np.radians(this.fov), 2)));
}
shifted($step) { 
return py.replace(this, {position: np.add(this.position, $step), target: np.add(this.target, $step)});
}
carried($matrix, $space) { let $growth; let $height; let $lengths; let $position; let $target; let $up; 
[$position, $target] = py.transformed($matrix, np.array([this.position, this.target]));
$growth = py.float(py.length(py.at($matrix, py.slice(null, 3), 0)));
$height = py.and(this.height, () => np.multiply(this.height, $growth));
$up = py.unit(np.matmul(py.at($matrix, py.slice(null, 3), py.slice(null, 3)), this.axes()[1]));
$lengths = [this.aperture, this.focus, this.scale, this.setback].flatMap(($each) => [np.multiply($growth, $each)]);
return new Pose($position, $target, $up, this.fov, $height, $space, ...$lengths);
}
axes() { let $forward; let $right; 
$forward = py.unit(np.subtract(this.target, this.position));
$right = np.cross($forward, py.unit(this.up));
if (py.bool((np.less(py.length($right), 1e-09)))) {
$right = py.at(np.eye(3), (py.bool((np.less(py.abs($forward[0]), 0.9))) ? 0 : 2));
$right = np.subtract($right, np.multiply($forward, np.matmul($right, $forward)));
}
$right = py.unit($right);
return [$right, np.cross($right, $forward), $forward];
}
constructor($position, $target, $up, $fov, $height = null, $space = 0, $aperture = 0.0, $focus = 0.0, $scale = 1.0, $setback = 0.0) { this.position = $position; this.target = $target; this.up = $up; this.fov = $fov; this.height = $height; this.space = $space; this.aperture = $aperture; this.focus = $focus; this.scale = $scale; this.setback = $setback; }
}
export class PortalLink {
static of($rows) { let $exit_half; let $fade_color; let $growth; let $half; let $number; let $to; 
if (py.bool(!py.bool((np.greater(np.min(py.at($rows, 8)), 1e-12))))) {
return null;
}
[$half, $exit_half] = [py.at($rows, 8, py.slice(null, 2)), py.at($rows, 8, py.slice(2, null))];
[$number, $to] = py.at($rows, 10, py.slice(null, 2)).flatMap(($each) => [py.int($each)]);
[$growth, $fade_color] = [np.divide($exit_half[1], $half[1]), py.at($rows, 9, py.slice(null, 3))];
return new PortalLink($number, np.transpose(py.at($rows, py.slice(0, 4))), $half, $to, np.transpose(py.at($rows, py.slice(4, 8))), $growth, $fade_color);
}
get center() { return py.cached(this, "center", () => { 
return py.at(this.place, py.slice(null, 3), 3);
}); }
get normal() { return py.cached(this, "normal", () => { 
return py.at(this.place, py.slice(null, 3), 2);
}); }
get rotation() { return py.cached(this, "rotation", () => { 
return py.at(this.place, py.slice(null, 3), py.slice(null, 3));
}); }
get onward() { return py.cached(this, "onward", () => { let $linear; let $offset; 
$linear = np.multiply(np.matmul(np.multiply(py.at(this.exit, py.slice(null, 3), py.slice(null, 3)), [-1, 1, -1]), np.transpose(this.rotation)), this.growth);
$offset = np.subtract(py.at(this.exit, py.slice(null, 3), 3), np.matmul($linear, this.center));
return np.array([...np.column_stack([$linear, $offset]), [0, 0, 0, 1]]);
}); }
inward($points) { 
return np.matmul(np.subtract($points, this.center), this.rotation);
}
corners() { 
return py.transformed(this.place, np.multiply([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], [...this.half, 0]));
}
faces($point) { 
return py.bool((np.greater_equal(this.inward($point)[2], np.multiply(np.negative(1e-09), this.half[1]))));
}
covers($point, $margin = 0) { 
return py.bool(np.all((np.less_equal(np.abs(py.at(this.inward($point), py.slice(null, 2))), np.subtract(this.half, $margin)))));
}
intersect($start, $step) { let $descent; let $t; 
$descent = np.negative(py.float(np.matmul($step, this.normal)));
$t = (py.bool((np.greater($descent, 0))) ? np.divide(py.max(py.float(this.inward($start)[2]), 0), $descent) : Infinity);
return (py.bool(py.and((np.less($t, 1)), () => py.and(this.faces($start), () => this.covers(np.add($start, np.multiply($t, $step)))))) ? $t : Infinity);
}
firstLevel($pose) { 
if (py.bool((!py.is($pose.height, null)))) {
return 1.0;
}
return py.float(np.clip(np.divide(this.inward($pose.position)[2], np.multiply(0.5, np.min(this.half))), 0, 1));
}
isBeingLeft($pose, $aspect) { let $corners; let $forward; 
[$corners, $forward] = this._nearRectangle($pose, $aspect);
if (py.bool(py.or((np.less_equal($forward[2], 0)), () => py.or(!py.bool(this.faces($pose.position)), () => (np.greater_equal(np.min(py.at($corners, py.slice(null, null), 2)), 0)))))) {
return false;
}
return py.all($corners.flatMap(($corner) => [this._isPierced($corner, $forward)]));
}
setback($pose, $aspect) { let $corners; let $forward; let $setback; 
[$corners, $forward] = this._nearRectangle($pose, $aspect);
if (py.bool(py.or((np.greater_equal($forward[2], 0)), () => !py.bool(this._isPierced(this.inward($pose.position), $forward))))) {
return 0.0;
}
$setback = py.float(np.divide(np.subtract(np.min(py.at($corners, py.slice(null, null), 2)), np.multiply(0.01, $pose.height)), $forward[2]));
return (py.bool((np.less(0, $setback) && np.less($setback, np.multiply(10, $pose.height)))) ? $setback : 0.0);
}
_isPierced($point, $direction) { let $on_plane; 
$on_plane = np.subtract($point, np.divide(np.multiply($point[2], $direction), $direction[2]));
return py.bool(np.all((np.less_equal(np.abs(py.at($on_plane, py.slice(null, 2))), this.half))));
}
_nearRectangle($pose, $aspect) { let $axes; let $offsets; 
$axes = np.matmul(np.array($pose.axes()), this.rotation);
$offsets = np.divide(np.multiply(np.matmul(np.multiply([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], [$aspect, 1, 0]), $axes), py.or($pose.height, () => 0)), 2);
return [np.add(this.inward($pose.position), $offsets), $axes[2]];
}
constructor($number, $place, $half, $to, $exit, $growth, $haze) { this.number = $number; this.place = $place; this.half = $half; this.to = $to; this.exit = $exit; this.growth = $growth; this.haze = $haze; }
}
class crossings$Transport {
constructor($matrix, $space, $is_lost = false) { this.matrix = $matrix; this.space = $space; this.isLost = $is_lost; }
}
class crossings$Motion {
samples($parameters) { let $points; 
$points = this.pointsAt(this._inputs($parameters), py.len($parameters));
return np.column_stack([$points, $parameters]);
}
linkRows($space, $parameters) { 
return this.linksAt($space, this._inputs($parameters), py.len($parameters));
}
_inputs($parameters) { let $changed; let $offsets; 
$offsets = np.subtract(py.at($parameters, py.slice(null, null), null), this.anchor);
$changed = Object.fromEntries(py.items(this.rates).flatMap(([$name, $rate]) => [[$name, np.add(py.at(this.values, $name), np.multiply($rate, $offsets))]]));
return ({...this.values, ...$changed});
}
constructor($points_at, $links_at, $tolerance, $values, $rates, $anchor) { this.pointsAt = $points_at; this.linksAt = $links_at; this.tolerance = $tolerance; this.values = $values; this.rates = $rates; this.anchor = $anchor; }
}
function camera_paths$_distances($samples, $others) { 
return py.length(py.at(np.subtract($samples, $others), py.slice(null, null), py.slice(0, 3)));
}
function portal_links$heightsAbove($rows, $points) { let $offsets; 
$offsets = np.subtract(py.at($points, py.slice(null, null), null), py.at($rows, py.slice(null, null), py.slice(null, null), 3, py.slice(null, 3)));
return np.add(np.sum(np.multiply($offsets, py.at($rows, py.slice(null, null), py.slice(null, null), 2, py.slice(null, 3))), {axis: np.negative(1)}), np.multiply(1e-09, py.at($rows, py.slice(null, null), py.slice(null, null), 8, 1)));
}
function crossings$_lerp($a, $b, $t) { 
return np.add($a, np.multiply($t, np.subtract($b, $a)));
}
class crossings$_Crossing {
constructor($step, $sample, $link, $uv, $t, $step_length, $is_moving, $matrix) { this.step = $step; this.sample = $sample; this.link = $link; this.uv = $uv; this.t = $t; this.stepLength = $step_length; this.isMoving = $is_moving; this.matrix = $matrix; }
}
function crossings$_firstCrossing($motion, $transport, $samples) { let $after; let $before; let $end; let $found; let $heights; let $is_moving; let $matrix; let $n; let $onward; let $points; let $rows; let $sample; let $size; let $soon; let $start; let $step; let $t; let $uv; 
if (py.bool(py.and((np.greater(py.len($samples), np.multiply(8, 5))), () => ($soon = crossings$_firstCrossing($motion, $transport, py.at($samples, py.slice(null, 5))))))) {
return $soon;
}
$rows = $motion.linkRows($transport.space, py.at($samples, py.slice(null, null), 3));
$points = py.transformed($transport.matrix, py.at($samples, py.slice(null, null), py.slice(0, 3)));
$heights = portal_links$heightsAbove($rows, $points);
$found = [];
for ([$step, $n] of np.argwhere(np.bitwise_and((np.greater_equal(py.at($heights, py.slice(null, np.negative(1))), 0)), (np.less(py.at($heights, py.slice(1, null)), 0))))) {
if (py.bool(py.and($found, () => (np.less($found[0].step, $step))))) {
break;
}
[$before, $after] = [PortalLink.of(py.at($rows, $step, $n)), PortalLink.of(py.at($rows, np.add($step, 1), $n))];
if (py.bool(!py.bool(py.and($before, () => $after)))) {
continue;
}
[$start, $end] = [$before.inward(py.at($points, $step)), $after.inward(py.at($points, np.add($step, 1)))];
$t = np.divide(py.max($start[2], 0), np.subtract(py.max($start[2], 0), $end[2]));
$uv = np.divide(py.at(crossings$_lerp($start, $end, $t), py.slice(null, 2)), crossings$_lerp($before.half, $after.half, $t));
if (py.bool(np.all((np.less_equal(np.abs($uv), 1))))) {
[$sample, $size] = [crossings$_lerp(py.at($samples, $step), py.at($samples, np.add($step, 1)), $t), py.float(py.length(np.subtract($end, $start)))];
$is_moving = np.any((np.not_equal(py.at($rows, $step, $n, py.slice(0, 9)), py.at($rows, np.add($step, 1), $n, py.slice(0, 9)))));
$onward = (py.bool($is_moving) ? crossings$_lerp($before.onward, $after.onward, $t) : $before.onward);
$matrix = np.matmul($onward, $transport.matrix);
py.append($found, new crossings$_Crossing($step, $sample, $before, $uv, $t, $size, $is_moving, $matrix));
}
}
return py.min($found, {key: (($crossing) => $crossing.t), default: null});
}
function crossings$_scale($matrix) { 
return py.float(py.length(py.at($matrix, py.slice(null, 3), 0)));
}
function crossings$_refined($motion, $transport, $step) { let $_; let $crossing; let $inner; let $is_jump; let $samples; 
for ($_ of py.range(4)) {
$inner = crossings$_lerp(py.at($step, 0, 3), py.at($step, 1, 3), np.divide(py.at(np.arange(32), py.slice(1, null)), 32));
$samples = np.concatenate([py.at($step, py.slice(null, 1)), $motion.samples($inner), py.at($step, py.slice(1, null))]);
if (py.bool(!py.bool(($crossing = crossings$_firstCrossing($motion, $transport, $samples))))) {
return null;
}
$step = py.at($samples, py.slice($crossing.step, np.add($crossing.step, 2)));
}
$is_jump = (np.greater($crossing.stepLength, np.multiply(np.multiply(2, $motion.tolerance), crossings$_scale($transport.matrix))));
return (py.bool($is_jump) ? null : $crossing);
}
function crossings$_skipLaps($old, $new, $end) { let $drift; let $lap; let $laps; let $laps_to_edges; let $laps_to_end; let $left; let $shift; 
[$lap, $drift] = [np.subtract($new.sample, $old.sample), np.subtract($new.uv, $old.uv)];
$left = py.max(py.float(py.length(py.at(np.subtract($end, $new.sample), py.slice(0, 3)))), 1e-300);
$laps_to_end = np.divide($left, py.max(py.float(py.length(py.at($lap, py.slice(0, 3)))), np.multiply(1e-09, $left)));
$laps_to_edges = np.divide(np.subtract(1, np.multiply($new.uv, np.sign($drift))), np.maximum(py.abs($drift), 1e-300));
$laps = np.floor(np.subtract(py.min($laps_to_end, np.min($laps_to_edges)), 1));
if (py.bool(!py.bool((np.greater($laps, 0))))) {
return null;
}
$shift = np.multiply(np.subtract($new.matrix, $old.matrix), [0, 0, 0, 1]);
return py.replace($new, {sample: np.add($new.sample, np.multiply($laps, $lap)), matrix: np.add($new.matrix, np.multiply($laps, $shift))});
}
function crossings$travel($motion, $transport, $samples) { let $count; let $crossing; let $earlier; let $found; let $is_lost; let $is_repeated; let $key; let $later; let $rest; 
[$found, $rest, $count] = [[$transport], $samples, 0];
$earlier = ({});
while (py.bool(py.and(!py.bool($transport.isLost), () => ($crossing = crossings$_firstCrossing($motion, $transport, $rest))))) {
if (py.bool($crossing.step)) {
py.extend($found, py.range($crossing.step).flatMap(($_) => [$transport]));
[$rest, $earlier] = [py.at($rest, py.slice($crossing.step, null)), ({})];
}
if (py.bool(py.and($crossing.isMoving, () => !py.bool(($crossing = crossings$_refined($motion, $transport, py.at($rest, py.slice(null, 2)))))))) {
py.append($found, $transport);
[$rest, $earlier] = [py.at($rest, py.slice(1, null)), ({})];
continue;
}
$key = [$crossing.link.number, ...np.ravel(np.round(np.multiply(py.at($crossing.matrix, py.slice(null, 3), py.slice(null, 3)), 1000000000.0)))];
$is_repeated = py.and((py.is_in($key, $earlier)), () => !py.bool($crossing.isMoving));
if (py.bool(py.and($is_repeated, () => ($later = crossings$_skipLaps(py.at($earlier, $key), $crossing, $rest[1]))))) {
[$crossing, $earlier] = [$later, ({})];
}
$earlier[$key] = $crossing;
[$rest, $count] = [np.concatenate([py.at($crossing.sample, null), py.at($rest, py.slice(1, null))]), np.add($count, 1)];
$is_lost = py.or((np.greater($count, 4096)), () => !py.bool((np.less([1e-06, 1000000.0][0], crossings$_scale($crossing.matrix)) && np.less(crossings$_scale($crossing.matrix), [1e-06, 1000000.0][1]))));
$transport = new crossings$Transport($crossing.matrix, $crossing.link.to, $is_lost);
}
return [[...$found, ...py.at($samples, py.slice(py.len($found), null)).flatMap(($_) => [$transport])], $count];
}
function camera_paths$_shots($motion, $grid) { let $_; let $after; let $before; let $first; let $halfway; let $head; let $high; let $is_bent; let $is_early; let $low; let $middle; let $shots; let $step; let $steps; 
[$steps, $low, $high] = [np.arange(np.subtract(py.len($grid), 1)), py.at($grid, py.slice(null, np.negative(1))), py.at($grid, py.slice(1, null))];
for ($_ of py.range(14)) {
$halfway = np.divide(np.add($low, $high), 2);
$middle = $motion.samples(py.at($halfway, py.slice(null, null), 3));
$is_bent = (np.greater(camera_paths$_distances($middle, $halfway), $motion.tolerance));
[$steps, $low, $middle, $high] = [$steps, $low, $middle, $high].flatMap(($each) => [py.at($each, $is_bent)]);
if (py.bool(!py.bool(py.len($steps)))) {
return [$grid];
}
$is_early = py.at((np.greater(camera_paths$_distances($middle, $low), camera_paths$_distances($high, $middle))), py.slice(null, null), null);
[$low, $high] = [np.where($is_early, $low, $middle), np.where($is_early, $middle, $high)];
}
[$shots, $head, $first] = [[], py.at($grid, py.slice(null, 0)), 0];
for ([$step, $before, $after] of py.zip(np.tolist($steps), $low, $high, {strict: true})) {
py.append($shots, np.concatenate([$head, py.at($grid, py.slice($first, np.add($step, 1))), py.at($before, null)]));
[$head, $first] = [py.at($after, null), np.add($step, 1)];
}
return [...$shots, np.concatenate([$head, py.at($grid, py.slice($first, null))])];
}
class camera_paths$_Timeline {
constructor($motion, $begin, $horizon) { 
[this.motion, this._begin, this._horizon] = [$motion, $begin, $horizon];
this.samples = $motion.samples(np.zeros(1));
this.cuts = [];
[this._transports, this._events] = [[$begin(0.0)], 0];
}
reaches($parameter) { 
while (py.bool((np.less(py.at(this.samples, np.negative(1), 3), $parameter)))) {
if (py.bool(!py.bool(this._sampleFurther()))) {
return false;
}
}
return true;
}
indexBefore($sample) { let $after; let $index; 
this.reaches(py.at($sample, 3));
$after = py.bisect_right(this.samples, py.at($sample, 3), {key: (($each) => py.at($each, 3))});
$index = py.max(np.subtract($after, 1), 0);
if (py.bool((py.is_in($index, this.cuts)))) {
return np.add($index, py.int(np.argmin(camera_paths$_distances(py.at(this.samples, py.slice($index, np.add($index, 2))), $sample))));
}
return $index;
}
transportAt($parameter) { let $index; let $sample; let $step; 
[$sample] = this.motion.samples(np.array([$parameter]));
$index = this.indexBefore($sample);
$step = np.array([py.at(this.samples, $index), $sample]);
return py.at(crossings$travel(this.motion, py.at(this._transports, $index), $step)[0], np.negative(1));
}
endOfShot($index) { 
while (py.bool(!py.bool(py.and(this.cuts, () => (np.greater_equal(py.at(this.cuts, np.negative(1)), $index)))))) {
if (py.bool(!py.bool(this._sampleFurther()))) {
return null;
}
}
return py.at(this.samples, py.min(this.cuts.flatMap(($cut) => !py.bool((np.greater_equal($cut, $index))) ? [] : [$cut])), 3);
}
_sampleFurther() { let $crossings; let $last; let $number; let $shot; let $shots; let $transports; 
$last = py.at(this.samples, np.negative(1), 3);
if (py.bool(py.or((np.greater_equal($last, this._horizon)), () => (np.greater_equal(this._events, 1024))))) {
return false;
}
$shots = camera_paths$_shots(this.motion, this.motion.samples(np.add($last, np.divide(np.arange(np.add(np.multiply(8, 32), 1)), 32))));
for ([$number, $shot] of py.enumerate($shots)) {
if (py.bool($number)) {
py.append(this.cuts, np.subtract(py.len(this._transports), 1));
py.append(this._transports, this._begin(py.at($shot, 0, 3)));
}
[$transports, $crossings] = crossings$travel(this.motion, py.at(this._transports, np.negative(1)), $shot);
py.extend(this._transports, py.at($transports, py.slice(1, null)));
this._events = np.add(this._events, np.add($crossings, py.min($number, 1)));
}
this.samples = np.concatenate([this.samples, py.at(np.concatenate($shots), py.slice(1, null))]);
return true;
}
}
class camera_paths$CameraPath {
constructor($course, $space, $points_at, $links_at) { 
[this._course, this._home] = [$course, new crossings$Transport(np.eye(4), $space)];
this._still = new crossings$Motion($points_at, $links_at, $course.tolerance, ({}), ({}), 0.0);
this._values = ({});
this._known = [];
}
carry($pose, $values) { let $names; let $time; let $transport; 
$names = this._course.names;
if (py.bool(py.any($names.flatMap(($name) => !py.bool((np.not_equal($name, "time"))) ? [] : [(np.not_equal(py.at($values, $name), py.get(this._values, $name)))])))) {
this._known = [];
}
this._values = ({...$values});
$time = (py.bool((py.is_in("time", $names))) ? py.float(py.at($values, "time")) : 0.0);
$transport = (py.bool($time) ? this._transportAt($time, $pose.position) : this._begin(0.0));
if (py.bool(py.or((py.is($transport, this._home)), () => $transport.isLost))) {
return $pose;
}
return $pose.carried($transport.matrix, $transport.space);
}
_motion($time, $rates, $anchor = 0.0) { let $values; 
$values = ({...this._values, ["time"]: $time});
return py.replace(this._still, {values: $values, rates: $rates, anchor: $anchor});
}
_begin($time) { let $defaults; let $rates; let $timeline; 
$defaults = py.items(this._course.defaults);
if (py.bool(py.all($defaults.flatMap(([$name, $default]) => [(np.equal(py.at(this._values, $name), $default))])))) {
return this._home;
}
$rates = Object.fromEntries($defaults.flatMap(([$name, $default]) => [[$name, np.divide(np.subtract(py.at(this._values, $name), $default), 8)]]));
$timeline = new camera_paths$_Timeline(this._motion($time, $rates, 8), (($_) => this._home), 8);
return $timeline.transportAt(8);
}
_timeline($start, $direction) { let $known_direction; let $known_start; let $timeline; 
for ([$known_start, $known_direction, $timeline] of this._known) {
if (py.bool(py.and((np.equal($known_start, $start)), () => (np.equal($known_direction, $direction))))) {
return $timeline;
}
}
$timeline = new camera_paths$_Timeline(this._motion($start, ({["time"]: $direction})), (($seconds) => this._begin(np.add($start, np.multiply($direction, $seconds)))), this._course.horizon);
this._known = [...this._known.flatMap(($each) => !py.bool(!py.bool($each[0])) ? [] : [$each]), [$start, $direction, $timeline]];
return $timeline;
}
_transportAt($time, $point) { let $ago; let $direction; let $index; let $is_earlier_shot; let $lately; let $nearest; let $sample; let $timeline; let $transport; 
[$direction, $sample] = [(py.bool((np.greater_equal($time, 0))) ? 1 : np.negative(1)), np.array([...$point, py.abs($time)])];
$timeline = this._timeline(0.0, $direction);
if (py.bool(!py.bool($timeline.reaches(py.abs($time))))) {
$lately = py.at($timeline.samples, py.slice(np.floor_divide(py.len($timeline.samples), 2), null));
$nearest = py.at($lately, np.argmin(np.fmin(camera_paths$_distances($lately, $sample), Infinity)));
$transport = this._transportAt(np.multiply($direction, py.at($nearest, 3)), py.at($nearest, py.slice(0, 3)));
return py.at(crossings$travel(this._motion($time, ({})), $transport, np.array([$nearest, $sample]))[0], np.negative(1));
}
if (py.bool((np.less($direction, 0)))) {
$index = $timeline.indexBefore($sample);
$is_earlier_shot = py.and($timeline.cuts, () => (np.less($timeline.cuts[0], $index)));
if (py.bool(py.and($is_earlier_shot, () => (!py.is(($ago = $timeline.endOfShot($index)), null))))) {
return this._timeline(np.negative($ago), 1).transportAt(np.add($time, $ago));
}
}
return $timeline.transportAt(py.abs($time));
}
}
function setbacks$_overlap($axes, $gaps, $radii, $half) { let $rates; let $spread; 
$rates = np.where((np.less(np.abs(py.at($axes, py.ELLIPSIS, 2)), 1e-12)), 1e-30, py.at($axes, py.ELLIPSIS, 2));
$spread = np.divide(np.add(np.add($radii, np.matmul(np.abs(py.at($axes, py.ELLIPSIS, py.slice(null, 2))), $half)), 1e-20), np.abs($rates));
return [np.subtract(np.divide($gaps, $rates), $spread), np.add(np.divide($gaps, $rates), $spread)];
}
function setbacks$_spans($occluders, $pose, $half) { let $constants; let $first; let $gaps; let $last; let $normals; let $of_boxes; let $of_planes; let $offsets; let $own_first; let $own_last; let $radii; let $spans; let $to_view; let $view_first; let $view_last; 
[$to_view, $offsets] = [np.transpose(np.array($pose.axes())), np.subtract($pose.position, $occluders.centers)];
$gaps = np.sum(np.multiply($occluders.normals, py.at($offsets, py.slice(null, null), null)), {axis: np.negative(1)});
[$own_first, $own_last] = setbacks$_overlap(np.matmul($occluders.normals, $to_view), $gaps, $occluders.radii, $half);
$radii = np.sum(np.abs(np.matmul($occluders.edges, $to_view)), {axis: 1});
[$view_first, $view_last] = setbacks$_overlap(np.eye(3), np.matmul($offsets, $to_view), $radii, $half);
[$first, $last] = [np.maximum($own_first, $view_first), np.minimum($own_last, $view_last)];
$of_boxes = np.column_stack([np.max($first, {axis: 1}), np.min($last, {axis: 1})]);
[$normals, $constants] = [py.at($occluders.planes, py.slice(null, null), py.slice(null, 3)), py.at($occluders.planes, py.slice(null, null), 3)];
$of_planes = setbacks$_overlap(np.matmul($normals, $to_view), np.add(np.matmul($normals, $pose.position), $constants), 0.0, $half);
$spans = np.concatenate([$of_boxes, np.column_stack($of_planes)]);
return py.at($spans, (np.less_equal(py.at($spans, py.slice(null, null), 0), py.at($spans, py.slice(null, null), 1))));
}
function setbacks$setbackAmong($occluders, $pose, $aspect) { let $behind; let $first; let $last; let $setback; let $spans; 
$spans = setbacks$_spans($occluders, $pose, np.divide(np.multiply(np.array([$aspect, 1]), $pose.height), 2));
$setback = 0.0;
for ([$first, $last] of py.sorted(py.at($spans, (np.greater_equal(py.at($spans, py.slice(null, null), 1), 0))), {key: (($span) => $span[0])})) {
if (py.bool((np.less($first, $setback) && np.less($setback, $last) && np.less($last, np.multiply(200, $pose.height))))) {
$setback = py.float(np.add($last, np.multiply(0.01, $pose.height)));
}
}
$behind = (py.bool($setback) ? setbacks$_spans($occluders, $pose, np.zeros(2)) : py.at($spans, py.slice(null, 0)));
return (py.bool(np.any(np.bitwise_and((np.less(py.at($behind, py.slice(null, null), 0), $setback)), (np.greater_equal(py.at($behind, py.slice(null, null), 1), 0))))) ? 0.0 : $setback);
}
function traversal$_rank($link, $eye) { 
return [!py.bool($link.faces($eye)), py.float(py.length(np.subtract($link.center, $eye))), $link.number];
}
export class Traversal {
constructor() { 
this._paths = ({});
}










canLand($space) { 
return true;
}
carriedCamera($values, $space) { let $course; let $pose; 
[$pose, $course] = [this.ownCamera($values, $space), this.course($space)];
if (py.bool(py.and($course, () => (!py.is_in($space, this._paths))))) {
this._paths[$space] = new camera_paths$CameraPath($course, $space, (($batch, $count) => this.cameraPositions($space, $batch, $count)), (($there, $batch, $count) => this.linkRows($there, $batch, $count)));
}
return (py.bool($course) ? py.at(this._paths, $space).carry($pose, $values) : $pose);
}
cleared($pose, $values, $aspect, $is_ready = (($space) => true)) { let $entry; let $link; let $occluders; let $setbacks; let $slant; let $widest; 
for ($link of (py.bool($pose.aperture) ? this.links($pose.space, $values) : [])) {
$slant = py.float(py.length(np.cross($pose.axes()[2], $link.normal)));
if (py.bool(py.and((np.greater($slant, 1e-06)), () => py.and($link.faces($pose.position), () => $link.covers($pose.position))))) {
$widest = np.divide(np.multiply(2, py.max(py.float($link.inward($pose.position)[2]), 0)), $slant);
$pose = py.replace($pose, {aperture: py.min($pose.aperture, $widest)});
}
}
if (py.bool((py.is($pose.height, null)))) {
return $pose;
}
$entry = np.negative(1);
for ($link of this.links($pose.space, $values)) {
if (py.bool(py.and($link.isBeingLeft($pose, $aspect), () => $is_ready($link.to)))) {
[$pose, $entry] = [$pose.carried($link.onward, $link.to), np.bitwise_xor($link.number, 1)];
break;
}
}
$setbacks = this.links($pose.space, $values).flatMap(($link) => !py.bool(py.or($link.faces($pose.position), () => (np.equal($link.number, $entry)))) ? [] : [$link.setback($pose, $aspect)]);
if (py.bool(($occluders = this.occluders($pose.space)))) {
py.append($setbacks, setbacks$setbackAmong($occluders, $pose, $aspect));
}
return py.replace($pose, {setback: py.max($setbacks, {default: 0.0})});
}
visitors($pose, $values) { let $_; let $edges; let $eye; let $found; let $frontier; let $link; 
[$found, $frontier] = [({[$pose.space]: $pose.position}), [$pose.space]];
for ($_ of py.range(np.add(this.depth, 1))) {
$edges = $frontier.flatMap(($n) => this.links($n, $values).flatMap(($link) => [[$link, py.at($found, $n)]]));
[$edges, $frontier] = [$edges.flatMap(([$link, $eye]) => !py.bool((!py.is_in($link.to, $found))) ? [] : [[$link, $eye]]), []];
for ([$link, $eye] of py.sorted($edges, {key: (($edge) => traversal$_rank(...$edge))})) {
if (py.bool((!py.is_in($link.to, $found)))) {
$found[$link.to] = py.transformed($link.onward, py.at($eye, null))[0];
py.append($frontier, $link.to);
}
}
}
return $found;
}
}
export function clearness($level, $depth) { 
return py.min(py.max(np.divide(np.subtract(np.add($depth, 1), $level), py.min($depth, 3)), 0), 1);
}
export function linksFrom($rows) { let $link; 
return $rows.flatMap(($each) => !py.bool(($link = PortalLink.of($each))) ? [] : [$link]);
}
function view_tree$maxNearFor($link, $pose) { 
return np.multiply(0.02, py.max(py.float(py.length(np.subtract($link.center, $pose.position))), np.min($link.half)));
}
function projection$planeThrough($point, $normal) { 
return np.array([...$normal, np.negative(np.matmul($normal, $point))]);
}
class projection$Projection {
constructor($clip_from_render, $eye, $depth_scale, $exit_plane, $front_planes) { this.clipFromRender = $clip_from_render; this.eye = $eye; this.depthScale = $depth_scale; this.exitPlane = $exit_plane; this.frontPlanes = $front_planes; }
}
function projection$projectionFor($pose, $space, $aspect, $crop, $entry, $max_near) { let $center; let $clip_plane; let $depth_scale; let $exit_plane; let $eye; let $forward; let $front_planes; let $half_height; let $near; let $plane; let $position; let $right; let $rows; let $setback; let $thickness; let $unit_w; let $up; let $w_row; 
$position = np.divide(np.subtract($pose.position, $space.origin), $space.unit);
$near = py.min(np.multiply($space.near, $pose.scale), np.divide(py.min(np.divide($pose.distance, 20), $max_near), $space.unit));
[$right, $up, $forward] = $pose.axes().flatMap(($axis) => [projection$planeThrough($position, $axis)]);
$unit_w = np.array([0.0, 0, 0, 1]);
$front_planes = [];
if (py.bool((py.is($pose.height, null)))) {
$half_height = $pose.tanHalfFov;
[$w_row, $eye] = [$forward, np.array([...$position, 1])];
$clip_plane = np.multiply(np.subtract($forward, np.multiply($near, $unit_w)), 0.999998);
$depth_scale = np.divide(0.99, np.power(np.add(1, np.multiply(np.power($half_height, 2), np.add(1, np.power($aspect, 2)))), 0.5));
} else {
$half_height = np.divide(np.divide($pose.height, 2), $space.unit);
[$w_row, $eye] = [$unit_w, np.array([...np.negative(py.at($forward, py.slice(null, 3))), 0])];
$setback = np.divide($pose.setback, $space.unit);
$depth_scale = np.divide(1, np.add(np.add(np.multiply($space.far, py.max($pose.scale, 1)), $setback), py.float(py.length($position))));
py.append($front_planes, np.add($forward, np.multiply($setback, $unit_w)));
$clip_plane = np.multiply($front_planes[0], $depth_scale);
}
$exit_plane = np.zeros(4);
if (py.bool((!py.is($entry, null)))) {
$center = np.divide(np.subtract(py.at($entry.exit, py.slice(null, 3), 3), $space.origin), $space.unit);
$plane = projection$planeThrough($center, py.at($entry.exit, py.slice(null, 3), 2));
$thickness = np.add(np.divide(np.multiply(np.multiply(0.0001, $entry.half[1]), $entry.growth), $space.unit), np.multiply(2e-06, np.max(np.abs($center))));
$exit_plane = np.divide($plane, np.add($thickness, $space.rounding));
py.append($front_planes, np.subtract($exit_plane, $unit_w));
if (py.bool(py.or((!py.is($pose.height, null)), () => (np.less(np.matmul($plane, $eye), np.divide(np.negative($near), 2)))))) {
$clip_plane = np.multiply($plane, $depth_scale);
}
}
$rows = np.array([np.divide($right, np.multiply($half_height, $aspect)), np.divide($up, $half_height), $clip_plane, $w_row]);
return new projection$Projection(np.matmul($crop, $rows), $eye, $depth_scale, $exit_plane, $front_planes);
}
class view_tree$ViewNode {
sidePlanes() { let $_; let $high; let $low; let $w; let $x; let $y; 
[$x, $y, , $w] = this.projection.clipFromRender;
[$low, $high] = this.bounds;
return [np.subtract($x, np.multiply($low[0], $w)), np.subtract(np.multiply($high[0], $w), $x), np.subtract($y, np.multiply($low[1], $w)), np.subtract(np.multiply($high[1], $w), $y)];
}
scissor($size, $margin) { let $bottom; let $high; let $left; let $low; let $right; let $top; 
if (py.bool(py.or((py.is($margin, null)), () => (py.is(this.entry, null))))) {
return null;
}
$low = np.divide(np.clip(np.subtract(this.bounds[0], $margin), np.negative(1), 1), 2);
$high = np.divide(np.clip(np.add(this.bounds[1], $margin), np.negative(1), 1), 2);
[$left, $top] = np.floor(np.multiply(np.array([np.add(0.5, $low[0]), np.subtract(0.5, $high[1])]), $size));
[$right, $bottom] = np.ceil(np.multiply(np.array([np.add(0.5, $high[0]), np.subtract(0.5, $low[1])]), $size));
return [py.int($left), py.int($top), py.int(np.subtract($right, $left)), py.int(np.subtract($bottom, $top))];
}
portalVertices() { let $portals; 
$portals = (py.bool((py.is(this.entry, null))) ? this.portals : [this.entry, ...this.portals]);
return $portals.flatMap(($portal) => np.tolist($portal.triangles).flatMap(($vertex) => [[...$vertex, ...np.tolist($portal.link.haze), $portal.fade]]));
}
constructor($pose, $space, $projection, $bounds, $entry, $depth, $level, $portals, $children) { this.pose = $pose; this.space = $space; this.projection = $projection; this.bounds = $bounds; this.entry = $entry; this.depth = $depth; this.level = $level; this.portals = $portals; this.children = $children; }
}
function view_tree$clipPolygon($polygon, $plane) { let $along; let $corners; let $heights; let $last; let $n; 
$heights = (py.bool((np.greater(py.len($polygon), 0))) ? np.tolist(np.matmul($polygon, $plane)) : []);
if (py.bool(py.all($heights.flatMap(($height) => [(np.greater($height, 0))])))) {
return $polygon;
}
$corners = [];
for ($n of py.range(py.len($polygon))) {
$last = np.mod(np.subtract(np.add($n, py.len($polygon)), 1), py.len($polygon));
if (py.bool((np.not_equal((np.greater(py.at($heights, $last), 0)), (np.greater(py.at($heights, $n), 0)))))) {
$along = np.divide(py.at($heights, $last), np.subtract(py.at($heights, $last), py.at($heights, $n)));
py.append($corners, np.add(py.at($polygon, $last), np.multiply($along, np.subtract(py.at($polygon, $n), py.at($polygon, $last)))));
}
if (py.bool((np.greater(py.at($heights, $n), 0)))) {
py.append($corners, py.at($polygon, $n));
}
}
return np.array($corners);
}
function view_tree$portalTriangles($link, $view) { let $clip; let $clip_plane; let $corners; let $eye; let $fans; let $height; let $is_ahead; let $is_perspective; let $offset; let $parts; let $plane; let $points; let $polygon; let $pose; let $projection; let $slack; let $space; let $to_eye; 
[$pose, $space, $projection] = [$view.pose, $view.space, $view.projection];
$is_perspective = (py.is($pose.height, null));
$is_ahead = (np.less(np.matmul(np.subtract($pose.target, $pose.position), $link.normal), 0));
if (py.bool(!py.bool((py.bool($is_perspective) ? $link.faces($pose.position) : $is_ahead)))) {
return np.array([]);
}
$height = (py.bool($is_perspective) ? $link.inward($pose.position)[2] : Infinity);
$corners = np.subtract($link.corners(), np.multiply(py.max(np.subtract(np.multiply(1e-07, $link.half[1]), $height), 0), $link.normal));
$polygon = np.array(np.divide(np.subtract($corners, $space.origin), $space.unit).flatMap(($corner) => [[...$corner, 1]]));
for ($plane of [...$view.sidePlanes(), ...$projection.frontPlanes]) {
$polygon = view_tree$clipPolygon($polygon, $plane);
}
if (py.bool((np.equal(py.len($polygon), 0)))) {
return $polygon;
}
[$eye, $clip_plane] = [$projection.eye, $projection.clipFromRender[2]];
$slack = np.divide($space.rounding, np.add(np.add(np.divide(py.abs($height), $space.unit), np.multiply(1.1, $space.rounding)), 1e-30));
if (py.bool($is_perspective)) {
$to_eye = np.subtract($eye, $polygon);
} else {
$to_eye = np.array($polygon.flatMap(($point) => [np.divide(np.multiply($eye, np.negative(np.matmul($point, $clip_plane))), np.matmul($eye, $clip_plane))]));
}
$clip = np.matmul(np.add($polygon, np.multiply(np.add(0.001, $slack), $to_eye)), np.transpose($projection.clipFromRender));
$offset = np.array([0, 0, np.multiply($space.rounding, py.length(py.at($clip_plane, py.slice(null, 3))))]);
$points = np.array($clip.flatMap(($point) => [np.divide(np.subtract(py.at($point, py.slice(null, 3)), $offset), $point[3])]));
$parts = [1, np.negative(1)].flatMap(($side) => [view_tree$clipPolygon($points, np.array([0, 0, $side]))]);
$fans = $parts.flatMap(($part) => py.range(1, np.subtract(py.len($part), 1)).flatMap(($n) => [0, $n, np.add($n, 1)].flatMap(($i) => [py.at($part, $i)])));
return (py.bool((np.greater(py.len($fans), 0))) ? np.clip(np.array($fans), [np.negative(1), np.negative(1), 0], 1) : np.array([]));
}
class view_tree$ScreenPortal {
constructor($link, $parent, $triangles, $bounds, $area, $fade) { this.link = $link; this.parent = $parent; this.triangles = $triangles; this.bounds = $bounds; this.area = $area; this.fade = $fade; }
}
export class ViewPlanner {
plan($pose) { let $child; let $max_near; let $portal_count; let $projection; let $root; let $screen; let $space; let $view_count; let $waiting; 
$space = this.spaceOf($pose.space);
$max_near = py.min([Infinity, ...this.linksOf($pose.space).flatMap(($link) => [view_tree$maxNearFor($link, $pose)])]);
$projection = projection$projectionFor($pose, $space, this.aspect, this.crop, null, $max_near);
$screen = np.array([[np.negative(1.0), np.negative(1)], [1, 1]]);
$root = new view_tree$ViewNode($pose, $space, $projection, $screen, null, 0, 0, [], []);
this.findPortals($root);
[$waiting, $view_count, $portal_count] = [$root.portals, 1, py.len($root.portals)];
while (py.bool(py.and((np.greater(py.len($waiting), 0)), () => (np.less($view_count, this.maxViews))))) {
$waiting = py.sorted($waiting, {key: (($portal) => np.negative($portal.area))});
[$child, $waiting] = [this.lookThrough($waiting[0]), py.at($waiting, py.slice(1, null))];
if (py.bool((!py.is($child, null)))) {
if (py.bool((np.less($portal_count, 4096)))) {
this.findPortals($child);
}
py.extend($waiting, $child.portals);
$view_count = np.add($view_count, 1);
$portal_count = np.add($portal_count, py.len($child.portals));
}
}
return $root;
}
findPortals($view) { let $bounds; let $height; let $high; let $link; let $low; let $triangles; let $width; 
for ($link of this.linksOf($view.pose.space)) {
$triangles = view_tree$portalTriangles($link, $view);
if (py.bool((np.greater(py.len($triangles), 0)))) {
[$low, $high] = [np.min(py.at($triangles, py.slice(null, null), py.slice(null, 2)), {axis: 0}), np.max(py.at($triangles, py.slice(null, null), py.slice(null, 2)), {axis: 0})];
[$width, $height] = np.subtract($high, $low);
$bounds = np.array([$low, $high]);
py.append($view.portals, new view_tree$ScreenPortal($link, $view, $triangles, $bounds, np.multiply($width, $height), 1));
}
}
}
lookThrough($portal) { let $bounds; let $child; let $level; let $link; let $max_near; let $parent; let $pixel; let $pose; let $projection; let $space; let $visibility; 
[$link, $parent] = [$portal.link, $portal.parent];
$level = (py.bool((np.greater($parent.depth, 0))) ? np.add($parent.level, 1) : $link.firstLevel($parent.pose));
$visibility = clearness($level, this.maxDepth);
$space = (py.bool((np.greater($visibility, 0))) ? this.spaceOf($link.to) : null);
if (py.bool((py.is($space, null)))) {
return null;
}
$portal.fade = np.subtract(1, np.divide($visibility, clearness($parent.level, this.maxDepth)));
$pose = $parent.pose.carried($link.onward, $link.to);
$max_near = np.multiply(view_tree$maxNearFor($link, $parent.pose), $link.growth);
$projection = projection$projectionFor($pose, $space, this.aspect, this.crop, $link, $max_near);
$pixel = np.divide(2, np.array(this.size));
$bounds = np.clip(np.add($portal.bounds, np.array([np.negative($pixel), $pixel])), np.negative(1), 1);
$child = new view_tree$ViewNode($pose, $space, $projection, $bounds, $portal, np.add($parent.depth, 1), $level, [], []);
py.append($parent.children, $child);
return $child;
}
constructor($space_of, $links_of, $max_depth, $max_views, $size, $aspect, $crop) { this.spaceOf = $space_of; this.linksOf = $links_of; this.maxDepth = $max_depth; this.maxViews = $max_views; this.size = $size; this.aspect = $aspect; this.crop = $crop; }
}
class time_slicing$TimeSlicer {
constructor() { 
this._credit = 0.0;
this._last = np.negative(1);
}
slice($due, $has_run, $coverage) { let $chosen; let $cost; let $task; let $waiting; 
$waiting = $due.flatMap(($task) => !py.bool(py.and($task.canWait, () => (py.is_in($task.number, $has_run)))) ? [] : [$task]);
$cost = py.len($waiting.flatMap(($task) => $task.commands.flatMap(($command) => [$command])));
this._credit = np.add(this._credit, py.max(np.multiply($coverage, py.min(np.multiply(4, $cost), 120)), 0.34));
$chosen = [];
for ($task of py.or($waiting.flatMap(($task) => !py.bool((np.greater($task.number, this._last))) ? [] : [$task]), () => $waiting)) {
if (py.bool((np.greater_equal(this._credit, 1)))) {
this._credit = np.subtract(this._credit, py.len($task.commands));
this._last = $task.number;
py.append($chosen, $task);
}
}
this._credit = py.min(this._credit, np.mod(this._credit, 1));
return $due.flatMap(($task) => !py.bool(py.or((py.is_in($task, $chosen)), () => (!py.is_in($task, $waiting)))) ? [] : [$task]);
}
}
function visibility$levelsOfDetail($bounds, $rows, $view, $height) { let $box; let $centers; let $cluster; let $distances; let $eye; let $firsts; let $gaps; let $halves; let $heights; let $is_coarse; let $levels; let $matrix; let $normals; let $pixels; let $planes; let $x_axes; let $y_axes; let $z_axes; 
$levels = $bounds.widths.flatMap(($_) => [-1]);
if (py.bool((np.equal(py.len($rows), 0)))) {
return $levels;
}
$firsts = np.multiply(4, np.arange(py.len($bounds.owners)));
[$x_axes, $y_axes, $z_axes, $centers] = py.range(4).flatMap(($column) => [py.at($rows, np.add($firsts, $column), py.slice(null, 3))]);
$halves = np.add(np.add(np.abs($x_axes), np.abs($y_axes)), np.abs($z_axes));
[$matrix, $eye] = [$view.projection.clipFromRender, $view.projection.eye];
$planes = np.array([...$view.sidePlanes(), $matrix[2]]);
$normals = np.transpose(py.at($planes, py.slice(null, null), py.slice(null, 3)));
$heights = np.tolist(np.min(np.add(np.add(np.matmul($centers, $normals), np.matmul($halves, np.abs($normals))), py.at($planes, py.slice(null, null), 3)), {axis: 1}));
$pixels = np.zeros(py.len($centers));
if (py.bool((np.greater($height, 0)))) {
$gaps = np.maximum(np.subtract(np.abs(np.subtract($centers, py.at($eye, py.slice(null, 3)))), $halves), 0);
$distances = (py.bool((np.not_equal($eye[3], 0))) ? py.length($gaps) : np.add($pixels, 1));
$pixels = np.divide(np.multiply(2, $distances), np.multiply($height, py.length(py.at($matrix, 1, py.slice(null, 3)))));
}
for ([$box, $cluster] of py.enumerate($bounds.owners)) {
if (py.bool(!py.bool((np.less(py.at($heights, $box), 0))))) {
$is_coarse = (np.less(py.at($bounds.widths, $cluster), np.multiply(4.5, py.at($pixels, $box))));
$levels[$cluster] = py.max(py.at($levels, $cluster), (py.bool($is_coarse) ? 0 : 1));
}
}
return $levels;
}
class program$ViewPass {
constructor($attachments, $draws, $margin = null) { this.attachments = $attachments; this.draws = $draws; this.margin = $margin; }
}
class program$Blending {
constructor($balls, $batches, $records, $buffer) { this.balls = $balls; this.batches = $batches; this.records = $records; this.buffer = $buffer; }
}
function visibility$backToFront($blending, $balls, $eye) { let $batches; let $centers; let $changes; let $depths; let $objects; let $order; let $ordered; let $radii; let $reaches; let $runs; let $sides; let $starts; 
[$centers, $radii] = [py.at($balls, py.slice(null, null), py.slice(null, 3)), py.at($balls, py.slice(null, null), 3)];
$depths = (py.bool((np.not_equal($eye[3], 0))) ? np.power(py.length(np.subtract($centers, py.at($eye, py.slice(null, 3)))), 2) : np.negative(np.matmul($centers, py.at($eye, py.slice(null, 3)))));
$reaches = (py.bool((np.not_equal($eye[3], 0))) ? np.power($radii, 2) : $radii);
$order = np.argsort(np.negative(np.concatenate([np.add($depths, $reaches), np.subtract($depths, $reaches)])), {kind: "stable"});
$sides = np.where((np.less($order, py.len($balls))), 1, 2);
$objects = np.mod($order, py.len($balls));
$ordered = np.add(py.at($blending.records, $objects), np.multiply(py.at($sides, py.slice(null, null), null), np.array([0, 0, 1, 0])));
$batches = py.at($blending.batches, $objects);
$changes = np.add(np.flatnonzero((np.not_equal(py.at($batches, py.slice(1, null)), py.at($batches, py.slice(null, np.negative(1)))))), 1);
$starts = [0, ...np.tolist($changes), py.len($order)];
$runs = py.enumerate(py.at($starts, py.slice(null, np.negative(1)))).flatMap(([$n, $at]) => [[py.int(py.at($batches, $at)), $at, np.subtract(py.at($starts, np.add($n, 1)), $at)]]);
return [$ordered, $runs];
}
class program$Upload {
constructor($table, $buffer) { this.table = $table; this.buffer = $buffer; }
}
class descriptors$Reference {
constructor($value) { this.value = $value; }
}
class program$ClusterDraws {
constructor($cluster, $draws) { this.cluster = $cluster; this.draws = $draws; }
}
class program$BlendedDraws {
constructor($draws) { this.draws = $draws; }
}
class program$PortalDraw {
constructor($draw, $is_entry) { this.draw = $draw; this.isEntry = $is_entry; }
}
export class Executor {
constructor($program, $host) { 
this.program = $program;
[this._host, this._slicer] = [$host, new time_slicing$TimeSlicer()];
this._written = Object.fromEntries(py.items($program.inputs.places).flatMap(([$name, ]) => [[$name, NaN]]));
this._clock = 0;
this._changedAt = ({});
this._ranAt = ({});
this._runs = [];
}
beginFrame($values, $visitor, $size, $crop, $is_interactive) { 
$values = ({...$values, ["visitor"]: $visitor, ["@interactive"]: $is_interactive});
$values["@crop"] = [py.at($crop, 0, 0), py.at($crop, 1, 1), py.at($crop, 0, 3), py.at($crop, 1, 3)];
$values["@anchor"] = this._host.runTape(this.program.anchor, $values)[0];
[this._values, this._size, this._isInteractive] = [$values, $size, $is_interactive];
this._boxes = this._host.runTable(this.program.bounds.boxes, $values);
}
run($tasks, $view) { let $due; let $height; let $width; 
this.beginView($view);
$due = $tasks.flatMap(($task) => !py.bool(py.and(this._isStale($task), () => this._isNeeded($task))) ? [] : [$task]);
[$width, $height] = np.subtract($view.bounds[1], $view.bounds[0]);
if (py.bool(py.and(this._isInteractive, () => (np.less(np.multiply($width, $height), 4))))) {
$due = this._slicer.slice($due, this._ranAt, np.divide(np.multiply($width, $height), 4));
}
this._host.submit($due.flatMap(($task) => this.commandsOf($task).flatMap(($command) => [$command])));
}
beginView($view) { let $height; let $name; let $new; let $old; let $program; let $projection; 
[$program, $projection] = [this.program, $view.projection];
this._values = np.bitwise_or(this._values, ({["@clip_from_render"]: np.ravel(np.transpose($projection.clipFromRender)), ["@clip_plane"]: $projection.clipFromRender[2], ["@eye"]: $projection.eye, ["@depth_scale"]: $projection.depthScale, ["@exit"]: $projection.exitPlane}));
this._clock = np.add(this._clock, 1);
for ([$name, $old] of py.items(this._written)) {
$new = py.at(this._values, $name);
if (py.bool(py.and((!py.is($new, $old)), () => np.any((np.not_equal($new, $old)))))) {
[this._written[$name], this._changedAt[$name]] = [$new, this._clock];
}
}
if (py.bool(py.any(py.items(this._changedAt).flatMap(([, $time]) => [(np.equal($time, this._clock))])))) {
this._host.writeInputs($program.inputs, this._values);
}
[this._view, this._portalVertices] = [$view, $view.portalVertices()];
if (py.bool(this._portalVertices)) {
this._host.writeFloats($program.portalVertices, this._portalVertices);
}
$height = (py.bool(this._isInteractive) ? this._size[1] : 0);
this.levels = visibility$levelsOfDetail($program.bounds, this._boxes, $view, $height);
}
commandsOf($task) { let $balls; let $command; let $commands; let $draws; let $records; let $rows; let $scissor; 
this._ranAt[$task.number] = this._clock;
$commands = [];
for ($command of $task.commands) {
if (py.bool(py.isinstance($command, program$Upload))) {
$rows = this._host.runTable($command.table, this._values);
this._host.writeFloats($command.buffer, $rows);
} else {
if (py.bool(py.isinstance($command, program$Blending))) {
$balls = this._host.runTable($command.balls, this._values);
[$records, this._runs] = visibility$backToFront($command, $balls, this._view.projection.eye);
this._host.writeIntegers($command.buffer, $records);
} else {
if (py.bool(py.isinstance($command, program$ViewPass))) {
$draws = $command.draws.flatMap(($item) => this._filledIn($item).flatMap(($draw) => [$draw]));
$scissor = this._view.scissor(this._size, $command.margin);
py.append($commands, py.replace($command.attachments, {draws: [...$draws], scissor: $scissor}));
} else {
py.append($commands, $command);
}
}
}
}
return $commands;
}
_isStale($task) { 
if (py.bool(py.or((py.is($task.inputs, null)), () => (!py.is_in($task.number, this._ranAt))))) {
return true;
}
return py.any($task.inputs.flatMap(($n) => [(np.greater(py.get(this._changedAt, $n, 0), py.at(this._ranAt, $task.number)))]));
}
_isNeeded($task) { 
return py.or((py.is($task.clusters, null)), () => py.any($task.clusters.flatMap(($n) => [(np.not_equal(py.at(this.levels, $n), -1))])));
}
_filledIn($item) { let $end; let $first; let $level; let $runs; let $split; 
if (py.bool(py.isinstance($item, descriptors$Reference))) {
return [py.replace($item, {value: np.add(this._view.depth, $item.value)})];
}
if (py.bool(py.isinstance($item, program$ClusterDraws))) {
$level = py.at(this.levels, $item.cluster);
return (py.bool((np.equal($level, -1))) ? [] : [py.at($item.draws, $level)]);
}
if (py.bool(py.isinstance($item, program$BlendedDraws))) {
$runs = this._runs.flatMap(([$batch, $first, $count]) => [[py.at($item.draws, $batch), $first, $count]]);
return $runs.flatMap(([$draw, $at, $n]) => !py.bool($draw) ? [] : [py.replace($draw, {firstInstance: $at, instances: $n})]);
}
if (py.bool(py.isinstance($item, program$PortalDraw))) {
$split = (py.bool(this._view.entry) ? py.len(this._view.entry.triangles) : 0);
[$first, $end] = (py.bool($item.isEntry) ? [0, $split] : [$split, py.len(this._portalVertices)]);
return (py.bool((np.greater($end, $first))) ? [py.replace($item.draw, {first: $first, count: np.subtract($end, $first)})] : []);
}
return [$item];
}
}
export function drawView($view, $executor_of) { let $child; let $executor; let $has_children; let $has_parent; let $schedule; 
$executor = $executor_of($view.pose.space);
[$has_parent, $has_children] = [(!py.is($view.entry, null)), (np.greater(py.len($view.children), 0))];
$schedule = py.at(py.at($executor.program.schedules, py.int($has_parent)), py.int($has_children));
$executor.run($schedule.before, $view);
if (py.bool($has_children)) {
for ($child of $view.children) {
drawView($child, $executor_of);
}
$executor.run($schedule.after, $view);
}
}
function steering$throughLens($pose, $camera) { 
return py.replace($pose, {fov: $camera.fov, height: py.and($camera.height, () => np.divide(np.multiply($camera.height, $pose.distance), $camera.distance))});
}
function steering$upright($pose) { let $axis; let $is_rolled; let $up; 
$up = py.unit($pose.up);
$axis = py.int(np.argmax(np.abs($up)));
$is_rolled = (np.greater(py.abs(py.at($up, $axis)), np.cos(np.radians(20.0))));
return py.replace($pose, {up: (py.bool($is_rolled) ? np.multiply(py.at(np.eye(3), $axis), np.sign(py.at($up, $axis))) : $up)});
}
function steering$levelAxes($pose) { let $right; 
$right = $pose.axes()[0];
return [$right, py.unit(np.cross($pose.up, $right))];
}
function steering$walked($pose, $right, $up, $ahead) { let $forward; let $side; 
[$side, $forward] = steering$levelAxes($pose);
return $pose.shifted(np.add(np.add(np.multiply($right, $side), np.multiply($up, $pose.up)), np.multiply($ahead, $forward)));
}
function capsule$canEmerge($exit, $point, $triangles, $scale) { let $center; let $lift; let $normal; let $offset; let $start; 
[$center, $normal] = [py.at($exit, py.slice(null, 3), 3), py.at($exit, py.slice(null, 3), 2)];
$lift = np.multiply(0.03, $scale);
[$start, $offset] = [np.add($center, np.multiply($lift, $normal)), np.subtract($point, $center)];
return py.and((np.greater(cast($start, $offset, $triangles)[0], 1)), () => (np.greater(cast(np.add($start, $offset), np.negative($normal), $triangles)[0], np.multiply(0.99, $lift))));
}
class visitor$_Nearby {
constructor($space, $scale, $eye, $triangles) { this.space = $space; this.scale = $scale; this.eye = $eye; this.triangles = $triangles; }
}
class capsule$Capsule {
constructor($fixed, $moving, $links, $scale, $up, $has_legs) { 
[this._fixed, this._triangles] = [$fixed, np.concatenate([$fixed, $moving])];
[this._links, this._scale, this._down] = [$links, $scale, np.negative($up)];
this._radius = np.multiply(0.3, $scale);
this._drops = np.multiply((py.bool($has_legs) ? [0.0, 0.33333333333333326, 0.6666666666666665, 0.9999999999999998] : py.at([0.0, 0.33333333333333326, 0.6666666666666665, 0.9999999999999998], py.slice(null, 1))), $scale);
}
groundDistance($eye) { let $_; let $distance; let $link; let $ray; let $t; 
[$distance, ] = cast($eye, this._down, this._triangles);
$ray = np.multiply(py.min(np.add($distance, np.multiply(0.03, this._scale)), 1000000000.0), this._down);
for ($link of this._links) {
$t = $link.intersect($eye, $ray);
if (py.bool(py.and((np.less($t, 1)), () => $link.covers(np.add($eye, np.multiply($t, $ray)), np.multiply(0.06, this._scale))))) {
return null;
}
}
return $distance;
}
longestStep($eye) { let $_; let $gaps; 
if (py.bool(!py.bool(py.len(this._triangles)))) {
return Infinity;
}
[$gaps, ] = this._separations($eye, this._drops);
return py.max(np.subtract(np.min(py.length($gaps)), this._radius), np.divide(this._radius, 2));
}
slide($eye, $wish) { let $_; let $after; let $attempt; let $before; let $drops; let $is_free; let $lowest; let $moved; let $needed; 
if (py.bool(!py.bool(py.len(this._triangles)))) {
return $wish;
}
$lowest = py.or(this.groundDistance($eye), () => Infinity);
$lowest = np.subtract($lowest, np.multiply(np.add(0.35, np.multiply(0.95, 0.3)), this._scale));
$drops = py.at(this._drops, np.bitwise_or((np.equal(this._drops, 0)), (np.less(this._drops, $lowest))));
[, $before] = this._separations($eye, $drops);
$is_free = np.bitwise_or((np.greater($before, np.multiply(0.9, this._radius))), (np.equal($drops, 0)));
[$drops, $needed] = [py.at($drops, $is_free), np.minimum(py.at($before, $is_free), np.multiply(0.95, this._radius))];
for ($attempt of [$wish, ...np.multiply(np.eye(3), $wish).flatMap(($part) => !py.bool(np.any($part)) ? [] : [$part])]) {
[$moved, $after] = this._depenetrated(np.add($eye, $attempt), $drops);
if (py.bool(py.and(np.all((np.greater_equal($after, np.multiply($needed, np.subtract(1, 1e-09))))), () => this._isClear($eye, np.subtract($moved, $eye))))) {
return np.subtract($moved, $eye);
}
}
return np.zeros(3);
}
_depenetrated($eye, $drops) { let $_; let $deepest; let $depth; let $distances; let $gaps; let $level; let $normal; 
[$gaps, $distances] = this._separations($eye, $drops);
for ($_ of py.range(4)) {
$deepest = np.argmin(py.length($gaps));
[$depth, $normal] = [np.subtract(this._radius, py.length(py.at($gaps, $deepest))), py.unit(py.at($gaps, $deepest))];
if (py.bool((np.less($depth, np.multiply(1e-06, this._radius))))) {
break;
}
if (py.bool(py.and($deepest, () => (np.greater(py.length(($level = np.subtract($normal, np.multiply(this._down, np.matmul($normal, this._down))))), 0.3))))) {
$normal = np.divide($level, np.matmul($level, $level));
}
$eye = np.add($eye, np.multiply($normal, py.min($depth, np.divide(this._radius, 2))));
[$gaps, $distances] = this._separations($eye, $drops);
}
return [$eye, $distances];
}
_separations($eye, $drops) { let $centers; let $clip_planes; 
$clip_planes = this._links.flatMap(($link) => !py.bool(py.and((np.less($link.inward($eye)[2], np.multiply(np.multiply(2, 1.65), this._scale))), () => $link.covers($eye, np.multiply(0.06, this._scale)))) ? [] : [np.array([...$link.normal, np.subtract(np.matmul(np.negative($link.normal), $link.center), np.multiply(0.03, this._scale))])]);
$centers = np.add($eye, np.multiply(py.at($drops, py.slice(null, null), null), this._down));
return separations($centers, this._triangles, py.len(this._fixed), $clip_planes);
}
_isClear($eye, $step) { let $_; let $entered; let $t; 
[$t, ] = cast($eye, $step, this._fixed);
$entered = py.min(this._links.flatMap(($link) => [$link.intersect($eye, $step)]), {default: Infinity});
return py.or((np.greater($t, 1)), () => (np.less($entered, np.add($t, np.divide(np.multiply(0.03, this._scale), py.float(py.length($step)))))));
}
}
export class Visitor {
constructor($graph, $pose, $is_flying, $is_solid) { let $size; 
[this.graph, this.isFlying, this.isSolid] = [$graph, $is_flying, $is_solid];
this.pose = steering$upright($pose);
this.roll = 0.0;
this.velocity = np.zeros(3);
$size = $graph.roomSize($pose.space);
this.scale = np.multiply($pose.scale, (py.bool((py.is($size, null))) ? 1.0 : py.min(np.divide(np.multiply(0.6, $size[1]), 1.65), 1)));
this._bottoms = ({});
this._nearby = null;
this._lastLinks = ({});
}
get view() { let $_; let $right; let $up; 
if (py.bool(!py.bool(this.roll))) {
return this.pose;
}
[$right, $up, ] = this.pose.axes();
return py.replace(this.pose, {up: np.add(np.multiply(np.cos(this.roll), $up), np.multiply(np.sin(this.roll), $right))});
}
advance($pace, $seconds, $values) { let $_; let $ticks; 
this.wait($values);
$ticks = py.min(np.add(py.int(np.divide($seconds, 0.05)), 1), 20);
if (py.bool(!py.bool(this.isFlying))) {
$pace = np.multiply($pace, [1, 0, 1]);
}
for ($_ of py.range($ticks)) {
this._tick(np.multiply($pace, this.scale), np.divide($seconds, $ticks));
}
}
wait($values) { let $eye; let $is_smooth; let $last; let $link; let $links; let $old; let $start; let $step; let $t; 
this._values = $values;
[$eye, $last] = [this.pose.position, this._lastLinks];
$links = this.graph.links(this.pose.space, $values);
this._lastLinks = Object.fromEntries($links.flatMap(($link) => [[$link.number, $link]]));
for ($link of $links) {
if (py.bool(py.and((!py.is(($old = py.get($last, $link.number, $link)), $link)), () => !py.bool($link.faces($eye))))) {
$start = np.add($link.center, np.matmul($link.rotation, $old.inward($eye)));
$step = np.subtract($eye, $start);
$is_smooth = py.and((np.less(py.length($step), np.min($link.half))), () => (np.greater(np.matmul($old.normal, $link.normal), 0.9)));
if (py.bool(py.and($is_smooth, () => (np.less(($t = $link.intersect($start, $step)), 1))))) {
if (py.bool(this._cross($link, np.add($start, np.multiply($t, $step))))) {
this._move(np.multiply(np.matmul(py.at($link.onward, py.slice(null, 3), py.slice(null, 3)), $step), np.subtract(1, $t)));
}
return null;
}
}
}
}
glide($pose, $values) { let $_; let $link; let $step; let $t; 
this._values = $values;
$step = np.subtract($pose.position, this.pose.position);
this.pose = $pose.shifted(np.negative($step));
for ($_ of py.range(100)) {
[$t, $link] = this._firstEntered($step);
if (py.bool(!py.bool(py.and($link, () => this._cross($link, np.add(this.pose.position, np.multiply($t, $step))))))) {
break;
}
$step = np.multiply(np.matmul(py.at($link.onward, py.slice(null, 3), py.slice(null, 3)), $step), np.subtract(1, $t));
}
this.pose = this.pose.shifted($step);
}
_tick($pace, $seconds) { let $step; 
this.roll = np.multiply(this.roll, (py.bool((np.greater(py.abs(this.roll), 0.001))) ? np.exp(np.multiply(np.negative(5.0), $seconds)) : 0.0));
$step = np.subtract(steering$walked(this.pose, ...np.multiply($pace, $seconds)).position, this.pose.position);
if (py.bool(this.isFlying)) {
this.velocity = np.zeros(3);
} else {
$step = np.add($step, this._fall($seconds));
}
this._move($step);
}
_fall($seconds) { let $above; let $after; let $before; let $decay; let $eye; let $ground; let $is_standing; let $level; let $rise; let $slack; let $standing; let $unseen; let $up; 
[$eye, $up, $standing] = [this.pose.position, this.pose.up, np.multiply(1.65, this.scale)];
$ground = this._capsule().groundDistance($eye);
$unseen = np.subtract(np.matmul($eye, $up), this._bottom());
$above = (py.bool((py.is($ground, null))) ? Infinity : np.subtract(py.min($ground, $unseen), $standing));
$before = py.float(np.matmul(this.velocity, $up));
$level = np.subtract(this.velocity, np.multiply($before, $up));
$is_standing = (np.less(py.abs($before), np.multiply(1e-12, this.scale)));
$slack = (py.bool($is_standing) ? np.multiply(0.35, this.scale) : 1e-06);
if (py.bool(py.and(py.or($is_standing, () => (np.less($before, 0))), () => (np.less($above, $slack))))) {
$decay = np.exp(np.multiply(np.negative(12.0), $seconds));
this.velocity = np.multiply($decay, $level);
if (py.bool((np.less_equal(py.length(this.velocity), np.multiply(0.01, this.scale))))) {
this.velocity = np.zeros(3);
}
$rise = (py.bool((np.greater(py.abs($above), np.multiply(0.0001, this.scale)))) ? np.multiply(np.negative($above), np.subtract(1, $decay)) : 0.0);
return np.add(np.multiply(this.velocity, $seconds), np.multiply($rise, $up));
}
$after = py.max(np.subtract($before, np.multiply(np.multiply(9.81, this.scale), $seconds)), np.multiply(np.negative(25.0), this.scale));
this.velocity = np.add($level, np.multiply($after, $up));
return np.add(np.multiply($level, $seconds), np.multiply(py.max(np.multiply(np.divide(np.add($before, $after), 2), $seconds), py.min(np.negative($above), 0)), $up));
}
_bottom() { let $feet; let $obstacles; let $space; let $up; 
[$space, $up] = [this.pose.space, this.pose.up];
$obstacles = this.graph.obstacles($space);
if (py.bool((np.equal($up[1], 1)))) {
return $obstacles.bottom;
}
if (py.bool((!py.is_in($space, this._bottoms)))) {
$feet = np.subtract(np.matmul(this.pose.position, $up), np.multiply(1.65, this.scale));
this._bottoms[$space] = py.float(np.min(np.matmul($obstacles.fixed, $up), {initial: $feet}));
}
return py.at(this._bottoms, $space);
}
_move($step) { let $_; let $blocked; let $capsule; let $eye; let $link; let $longest; let $substep; let $t; let $wish; 
for ($_ of py.range(100)) {
$eye = this.pose.position;
$wish = $substep = $step;
if (py.bool(py.or(this.isSolid, () => !py.bool(this.isFlying)))) {
$capsule = this._capsule();
$longest = py.min($capsule.longestStep($eye), this.scale);
$wish = np.multiply($step, py.min(1, np.divide($longest, py.max(py.float(py.length($step)), 1e-300))));
$substep = $capsule.slide($eye, $wish);
}
[$t, $link] = this._firstEntered($substep);
if (py.bool(py.and($link, () => this._cross($link, np.add($eye, np.multiply($t, $substep)))))) {
$step = np.matmul(py.at($link.onward, py.slice(null, 3), py.slice(null, 3)), np.subtract($step, np.multiply($t, $wish)));
} else {
if (py.bool($link)) {
this._stopAlong(np.negative($link.normal));
if (py.bool((np.greater(np.matmul($step, $link.normal), np.multiply(np.negative(1e-12), py.length($step)))))) {
return null;
}
$step = np.subtract($step, np.multiply(np.multiply($link.normal, np.matmul($step, $link.normal)), np.add(1, 1e-09)));
} else {
[this.pose, $step] = [this.pose.shifted($substep), np.subtract($step, $wish)];
if (py.bool((np.greater(py.length(($blocked = np.subtract($wish, $substep))), np.multiply(0.001, py.length($wish)))))) {
this._stopAlong(py.unit($blocked));
}
if (py.bool(py.or(!py.bool(np.any($step)), () => (np.less(py.length($substep), np.multiply(0.001, py.length($wish))))))) {
return null;
}
}
}
}
}
_stopAlong($direction) { 
this.velocity = np.subtract(this.velocity, np.multiply($direction, py.max(np.matmul(this.velocity, $direction), 0)));
}
_firstEntered($step) { let $hits; let $links; 
$links = this.graph.links(this.pose.space, this._values);
$hits = $links.flatMap(($link) => [[$link.intersect(this.pose.position, $step), $link]]);
return py.min($hits.flatMap(($hit) => !py.bool((np.less($hit[0], 1))) ? [] : [$hit]), {key: (($hit) => $hit[0]), default: [1, null]});
}
_letsThrough($link, $point) { let $limits; let $near; let $radius; let $scale; let $size; let $there; 
$scale = np.multiply(this.scale, $link.growth);
if (py.bool(!py.bool(py.and((np.less_equal([0.001, 1000.0][0], $scale) && np.less_equal($scale, [0.001, 1000.0][1])), () => this.graph.canEnter($link.to))))) {
return false;
}
if (py.bool(py.and(this.isFlying, () => !py.bool(this.isSolid)))) {
return true;
}
$there = py.transformed($link.onward, py.at(np.subtract($point, np.multiply($link.inward($point)[2], $link.normal)), null))[0];
if (py.bool((!py.is(($size = this.graph.roomSize($link.to)), null)))) {
$limits = np.add(np.add(np.divide($size, 2), [0.28, 0, 0.28]), 1e-06);
if (py.bool(np.any((np.greater(np.abs(np.subtract($there, np.multiply($size, [0, 0.5, 0]))), $limits))))) {
return false;
}
}
$radius = np.add(np.multiply(np.multiply(2, np.max($link.half)), $link.growth), $scale);
$near = this.graph.obstacles($link.to).within(np.subtract($there, $radius), np.add($there, $radius));
return capsule$canEmerge($link.exit, $there, $near, $scale);
}
_cross($link, $point) { let $_; let $lack; let $normal; let $right; let $roll; let $scale; let $up; let $view; 
if (py.bool(!py.bool(this._letsThrough($link, $point)))) {
return false;
}
$view = this.view.shifted(np.subtract($point, this.pose.position)).carried($link.onward, $link.to);
[$normal, $scale] = [py.at($link.exit, py.slice(null, 3), 2), np.multiply(this.scale, $link.growth)];
$lack = np.subtract(np.multiply(np.multiply(1e-09, $link.half[1]), $link.growth), np.matmul(np.subtract($view.position, py.at($link.exit, py.slice(null, 3), 3)), $normal));
$view = $view.shifted(np.multiply($lack, $normal));
[this.pose, this.scale] = [py.replace($view, {up: this.pose.up}), $scale];
[$right, $up, ] = this.pose.axes();
$roll = py.float(np.arctan2(np.matmul($view.up, $right), np.matmul($view.up, $up)));
this.roll = (py.bool((np.greater(py.abs($roll), 1e-09))) ? $roll : 0.0);
this.velocity = np.matmul(py.at($link.onward, py.slice(null, 3), py.slice(null, 3)), this.velocity);
if (py.bool(py.and((np.greater(np.matmul($normal, this.pose.up), 0.7)), () => !py.bool(this.isFlying)))) {
this.velocity = np.add(this.velocity, np.multiply($normal, py.max(np.subtract(np.multiply(4.4294469180700204, $scale), np.matmul(this.velocity, $normal)), 0)));
}
this._lastLinks = ({});
return true;
}
_capsule() { let $below; let $eye; let $high; let $links; let $low; let $moving; let $near; let $obstacles; let $radius; let $scale; let $space; 
[$space, $eye, $scale] = [this.pose.space, this.pose.position, this.scale];
[$obstacles, $near] = [this.graph.obstacles($space), this._nearby];
if (py.bool(py.or(!py.bool($near), () => py.or((np.not_equal($near.space, $space)), () => py.or((np.not_equal($near.scale, $scale)), () => (np.greater(py.length(np.subtract($eye, $near.eye)), $scale))))))) {
$radius = np.multiply(np.add(3.0, 0.3), $scale);
$below = np.subtract($eye, np.multiply(np.multiply(np.multiply(25.0, 0.05), $scale), this.pose.up));
[$low, $high] = [np.subtract(np.minimum($eye, $below), $radius), np.add(np.maximum($eye, $below), $radius)];
$near = this._nearby = new visitor$_Nearby($space, $scale, $eye, $obstacles.within($low, $high));
}
$moving = $obstacles.movingNear($eye, np.multiply(3.0, $scale), this._values);
$links = this.graph.links($space, this._values).flatMap(($link) => !py.bool($link.faces($eye)) ? [] : !py.bool(py.or((np.greater($link.inward($eye)[2], np.multiply(3.0, $scale))), () => py.or(!py.bool($link.covers($eye)), () => this._letsThrough($link, $eye)))) ? [] : [$link]);
return new capsule$Capsule($near.triangles, $moving, $links, $scale, this.pose.up, !py.bool(this.isFlying));
}
}
export class CameraController {
constructor($graph, $values, $is_orbiting) { 
this.graph = $graph;
this.isOrbiting = py.and($is_orbiting, () => !py.bool($graph.museum));
this.visitor = null;
this._home = $graph.start;
this.followCamera($values);
this._isEnclosed = py.or(py.bool($graph.museum), () => this._isIndoors(this.camera));
this.isFlying = !py.bool(this._isEnclosed);
this.flyingPace = 1.0;
this.haste = 1.0;
}
get pose() { let $view; 
if (py.bool((py.is(this.visitor, null)))) {
return this._followed;
}
$view = this.visitor.view;
return (py.bool(this.graph.museum) ? $view : steering$throughLens($view, this.camera));
}
get mode() { 
if (py.bool(this.isOrbiting)) {
return "orbiting";
}
return (py.bool(this.isFlying) ? "flying" : "walking");
}
followCamera($values) { let $graph; 
[$graph, this._values] = [this.graph, $values];
if (py.bool((py.is(this.visitor, null)))) {
this._followed = $graph.carriedCamera($values, this._home);
if (py.bool((py.is_in(this._followed.space, $graph.closed)))) {
this._followed = $graph.ownCamera($values, this._home);
}
} else {
if (py.bool(this.isOrbiting)) {
this.visitor.wait($values);
}
}
this.camera = $graph.ownCamera($values, (py.bool($graph.museum) ? this.pose.space : this._home));
}
jump($space, $values) { 
if (py.bool((!py.is_in($space, this.graph.closed)))) {
[this._home, this.visitor] = [$space, null];
this.followCamera($values);
}
}
steer($change, $a, $b) { let $visitor; 
if (py.bool(py.or($a, () => $b))) {
$visitor = this._takeControl();
$visitor.glide($change($visitor.pose, $a, $b), this._values);
}
}
move($wish, $seconds, $values) { let $is_on_foot; let $pace; 
if (py.bool(py.or(np.any($wish), () => this.visitor))) {
$is_on_foot = py.or(this._isEnclosed, () => !py.bool(this.isFlying));
$pace = np.multiply(this.haste, (py.bool($is_on_foot) ? 2.4 : this.flyingPace));
this._takeControl().advance(np.multiply($wish, $pace), $seconds, $values);
}
}
toggleFlying() { 
if (py.bool(this.isOrbiting)) {
this.toggleOrbiting();
}
this.isFlying = !py.bool(py.and(this.isFlying, () => this.graph.canLand(this.pose.space)));
this._takeControl().isFlying = this.isFlying;
}
toggleOrbiting() { let $was_orbiting; 
$was_orbiting = this.isOrbiting;
this.isOrbiting = py.and(!py.bool($was_orbiting), () => !py.bool(this.graph.museum));
if (py.bool(py.and($was_orbiting, () => py.and(this._isEnclosed, () => this._isShutOut(this.pose))))) {
this.visitor = null;
}
}
_takeControl() { let $pose; let $up; 
if (py.bool((py.is(this.visitor, null)))) {
$up = (py.bool(this._isEnclosed) ? np.array([0.0, 1, 0]) : this.graph.up(this._home));
$pose = py.replace(this._followed, {up: $up});
this.visitor = new Visitor(this.graph, $pose, this.isFlying, this._isEnclosed);
}
return this.visitor;
}
_isShutOut($pose) { 
return py.and((!py.is(this.graph.roomSize($pose.space), null)), () => !py.bool(this._isIndoors($pose)));
}
_isIndoors($pose) { let $size; 
$size = this.graph.roomSize($pose.space);
return py.and((!py.is($size, null)), () => py.bool(np.all((np.less(np.abs(np.subtract(np.divide($pose.position, $size), [0, 0.5, 0])), 0.5)))));
}
}
export function aim($graph, $pose, $values) { let $_; let $across; let $clearance; let $distance; let $doors; let $forward; let $heading; let $is_level; let $normal; let $position; let $right; let $rotation; let $sides; let $triangles; let $up; 
$triangles = $graph.obstacles($pose.space).fixed;
[$right, , $forward] = $pose.axes();
[$distance, $normal] = cast($pose.position, $forward, $triangles);
$doors = $graph.links($pose.space, $values).flatMap(($link) => !py.bool((np.not_equal($link.to, $pose.space))) ? [] : [$link]);
if (py.bool((np.greater($distance, 10000.0)))) {
return null;
}
if (py.bool(py.any($doors.flatMap(($door) => [(np.less($door.intersect($pose.position, np.multiply(np.multiply(1.001, $distance), $forward)), 1))])))) {
return null;
}
$is_level = (np.greater(py.abs($normal[1]), np.subtract(1, 1e-12)));
$heading = (py.bool($is_level) ? np.arctan2(np.negative($right[2]), $right[0]) : np.arctan2($normal[0], $normal[2]));
$rotation = np.degrees([np.negative(np.arcsin(np.clip($normal[1], np.negative(1), 1))), $heading, 0]);
$across = np.array([np.cos($heading), 0, np.negative(np.sin($heading))]);
$up = np.cross($normal, $across);
$position = np.add($pose.position, np.multiply($distance, $forward));
$sides = [np.negative($across), np.negative($up), $across, $up];
$clearance = $sides.flatMap(($side) => [cast(np.add($position, np.multiply(0.01, $normal)), $side, $triangles)[0]]);
return py.dict(py.zip(["@crosshair.position", "@crosshair.rotation", "@crosshair.clearance"], [$position, $rotation, np.minimum($clearance, 10000.0)], {strict: true}));
}
function steering$_lineOfSight($pose, $right, $up) { let $ahead; let $level; let $pitch; let $side; let $yaw; 
[$side, $ahead] = steering$levelAxes($pose);
$pitch = np.degrees(np.arcsin(np.clip(np.matmul($pose.axes()[2], $pose.up), np.negative(1), 1)));
[$pitch, $yaw] = np.radians([np.clip(np.add($pitch, $up), np.negative(89.0), 89.0), $right]);
$level = np.add(np.multiply(np.cos($yaw), $ahead), np.multiply(np.sin($yaw), $side));
return np.multiply($pose.distance, np.add(np.multiply(np.cos($pitch), $level), np.multiply(np.sin($pitch), $pose.up)));
}
export function turned($pose, $right, $up) { 
return py.replace($pose, {target: np.add($pose.position, steering$_lineOfSight($pose, $right, $up))});
}
export function circled($pose, $right, $up) { 
return py.replace($pose, {position: np.subtract($pose.target, steering$_lineOfSight($pose, np.negative($right), np.negative($up)))});
}
export function panned($pose, $right, $up) { let $_; let $above; let $height; let $side; 
[$side, $above, ] = $pose.axes();
$height = py.or($pose.height, () => np.multiply(np.multiply(2, $pose.distance), $pose.tanHalfFov));
return $pose.shifted(np.multiply($height, np.add(np.multiply($right, $side), np.multiply($up, $above))));
}
export function zoomed($pose, $factor, $home) { let $position; 
$home = np.multiply($home, $pose.scale);
$factor = np.divide(py.float(np.clip(np.multiply($factor, $pose.distance), np.divide($home, 1000), np.multiply($home, 50))), $pose.distance);
$position = np.add($pose.target, np.multiply($factor, np.subtract($pose.position, $pose.target)));
return py.replace($pose, {position: $position, height: py.and($pose.height, () => np.multiply($pose.height, $factor))});
}
class controller$SliderReading {
constructor($name, $value, $min, $max, $is_chosen) { this.name = $name; this.value = $value; this.min = $min; this.max = $max; this.isChosen = $is_chosen; }
}
export class Controller {
constructor($values, $keymap_for, $run_tape) { 
this.values = $values;
this.state = ({...({"@shift": 0.0, "@seconds": 0.0, "@amount": 0.0, "@pointer": [0, 0], "@delta": [0, 0], "@height": 1, "@space": 0.0, "@orbiting": 0.0, "@eye": [0, 0, 0], "@right": [1, 0, 0], "@target": [0, 0, 0], "@distance": 1, "@panel": 0.0, "@paused": 0.0, "@timeline_end": 1, "@chosen_slider": 0.0, "@tracing": 0.0, "@path_tracing": 0.0, "@speed": 1, "@movement.x": 0.0, "@movement.y": 0.0, "@movement.z": 0.0, "@joystick.x": 0.0, "@joystick.y": 0.0, "@hovered": -1, "@selected": 0.0, "@dragging": 0.0})});
this.commands = ({["require"]: py.bool});
[this._keymapFor, this._runTape] = [$keymap_for, $run_tape];
this._held = ({});
this._tapped = ({});
}
get isPaused() { 
return py.bool(py.at(this.state, "@paused"));
}
get panel() { 
return py.at(["", "help", "plan", "text"], py.int(py.at(this.state, "@panel")));
}
get keymap() { 
return this._keymapFor(py.int(py.at(this.state, "@space")), py.bool(py.at(this.state, "@orbiting")), this.isPaused);
}
get sliders() { let $rows; 
$rows = py.zip(this.keymap.sliders, this.evaluate(this.keymap.readings), {strict: true});
return $rows.flatMap(([$name, $numbers]) => [new controller$SliderReading($name, ...$numbers)]);
}
evaluate($tape) { 
return this._runTape($tape, np.bitwise_or(this.values, this.state)).flatMap(($output) => [np.tolist($output)]);
}
set($variables) { 
this.state = ({...this.state, ...$variables});
}
fire($name, $amount = 0) { let $binding; let $statement; 
this.state["@amount"] = $amount;
$binding = py.get(this.keymap.bindings, $name);
for ($statement of (py.bool($binding) ? $binding.statements : [])) {
if (py.bool(!py.bool(this._execute($statement)))) {
return false;
}
}
return (!py.is($binding, null));
}
keyDown($key) { let $binding; let $triggers; 
$binding = py.get(this.keymap.bindings, $key);
$triggers = (py.bool(py.get(this._held, $key)) ? ["repeat"] : ["repeat", "press"]);
this._held[$key] = this._tapped[$key] = true;
if (py.bool(py.and($binding, () => (py.is_in($binding.trigger, $triggers))))) {
this.fire($key);
}
return (!py.is($binding, null));
}
keyUp($key) { 
this._held[$key] = false;
}
loseFocus() { 
[this._held, this.state["@shift"]] = [({}), 0];
}
advance($seconds) { let $binding; let $down; let $key; 
[$down, this._tapped] = [np.bitwise_or(this._held, this._tapped), ({})];
this.state["@seconds"] = $seconds;
this.fire("frame start");
for ([$key, $binding] of py.items(this.keymap.bindings)) {
if (py.bool(py.and((np.equal($binding.trigger, "hold")), () => py.get($down, $key)))) {
this.fire($key);
}
}
this.fire("frame end");
}
_execute($statement) { let $name; let $number; let $numbers; let $variables; 
$numbers = this.evaluate($statement.tape).flatMap(($output) => $output.flatMap(($number) => [$number]));
if (py.bool(!py.bool(py.all($numbers.flatMap(($number) => [(np.less(py.abs($number), Infinity))]))))) {
return false;
}
if (py.bool($statement.command)) {
return (!py.is(py.at(this.commands, $statement.command)(...$numbers), false));
}
this.values = ({...this.values});
for ([$name, $number] of py.zip($statement.targets, $numbers, {strict: true})) {
$variables = (py.bool((py.is_in($name, this.state))) ? this.state : this.values);
$variables[$name] = $number;
}
return true;
}
}
function navigation$_goTo($controller, $view, $space, $step, $rooms) { let $_; 
for ($_ of py.range($rooms)) {
if (py.bool((py.is_in($space, $view.graph.closed)))) {
$space = np.mod(np.add($space, $step), $rooms);
}
}
$view.jump(py.int($space), $controller.values);
}
function navigation$_aim($controller, $view) { let $crosshair; 
$crosshair = aim($view.graph, $view.pose, $controller.values);
$controller.set(py.or($crosshair, () => ({})));
return (!py.is($crosshair, null));
}
export function observe($controller, $view) { let $camera; let $pose; 
[$pose, $camera] = [$view.pose, $view.camera];
$controller.set(({["@space"]: $pose.space, ["@eye"]: $pose.position, ["@right"]: $pose.axes()[0]}));
$controller.set(({["@target"]: $camera.target, ["@distance"]: $camera.distance}));
$controller.set(({["@orbiting"]: $view.isOrbiting}));
}
export function connect($controller, $view) { 
$controller.commands = np.bitwise_or($controller.commands, ({["turn"]: (($right, $up) => $view.steer(turned, $right, $up)), ["orbit"]: (($right, $up) => $view.steer(circled, $right, $up)), ["pan"]: (($right, $up) => $view.steer(panned, $right, $up)), ["zoom"]: (($factor) => $view.steer(zoomed, $factor, $view.camera.distance)), ["move"]: (($x, $y, $z, $seconds) => $view.move(np.array([$x, $y, $z]), $seconds, $controller.values)), ["take_off"]: (() => py.or($view.isFlying, () => $view.toggleFlying())), ["toggle_flying"]: (() => $view.toggleFlying()), ["toggle_orbiting"]: (() => $view.toggleOrbiting()), ["go_to"]: (($space, $step, $rooms) => navigation$_goTo($controller, $view, $space, $step, py.int($rooms))), ["aim"]: (() => navigation$_aim($controller, $view))}));
observe($controller, $view);
}
function edge_cases$divide($a, $b) { 
return np.divide($a, np.where((np.equal($b, 0)), np.divide(1, 1e+30), $b));
}
function edge_cases$mod($a, $b) { let $past; let $rest; let $rounding; let $side; let $size; 
[$size, $side] = [np.abs($b), np.where((np.less($b, 0)), np.negative(1), 1)];
$past = np.subtract(np.multiply($side, $a), np.multiply($size, np.round(np.divide(np.multiply($side, $a), np.maximum($size, np.divide(1, 1e+30))))));
$rounding = np.minimum(np.multiply(2.4e-07, np.abs($a)), np.minimum(np.divide($size, 1024), 0.5));
$rest = np.clip(np.where((np.less($past, 0)), np.add($past, $size), $past), 0, np.multiply(0.9999999999999999, $size));
return np.multiply($side, np.where((np.less_equal(np.abs($past), $rounding)), 0, $rest));
}
function edge_cases$fract($x) { 
return np.minimum(np.subtract($x, np.floor($x)), 0.9999999999999999);
}
function edge_cases$power($x, $y) { let $size; 
$size = np.minimum(np.power(np.abs($x), $y), np.exp(87.0));
$size = np.where(np.bitwise_and((np.equal($x, 0)), (np.less($y, 0))), 1e+30, $size);
return np.where(np.bitwise_and((np.less($x, 0)), (np.equal(np.mod($y, 2), 1))), np.negative($size), $size);
}
function edge_cases$sqrt($x) { 
return np.sqrt(np.maximum($x, 0));
}
function edge_cases$exp($x) { 
return np.exp(np.minimum($x, 87.0));
}
function edge_cases$log($x) { 
return np.where((np.greater($x, 0)), np.log($x), np.negative(1e+30));
}
function edge_cases$log2($x) { 
return np.where((np.greater($x, 0)), np.log2($x), np.negative(1e+30));
}
function edge_cases$asin($x) { 
return np.arcsin(np.clip($x, np.negative(1), 1));
}
function edge_cases$acos($x) { 
return np.arccos(np.clip($x, np.negative(1), 1));
}
function edge_cases$atan2($y, $x) { 
return np.arctan2(np.add($y, 0.0), np.add($x, 0.0));
}
function edge_cases$sinh($x) { 
return np.sinh(np.clip($x, np.negative(87.0), 87.0));
}
function edge_cases$less($a, $b) { 
return np.multiply(1.0, (np.less($a, $b)));
}
function edge_cases$atMost($a, $b) { 
return np.multiply(1.0, (np.less_equal($a, $b)));
}
function edge_cases$equal($a, $b) { 
return np.multiply(1.0, (np.equal($a, $b)));
}
export const BY_COMPONENT = ({"abs": np.abs, "sign": np.sign, "floor": np.floor, "ceil": np.ceil, "round": np.round, "add": np.add, "subtract": np.subtract, "multiply": np.multiply, "divide": edge_cases$divide, "negate": np.negative, "mod": edge_cases$mod, "fract": edge_cases$fract, "pow": edge_cases$power, "sqrt": edge_cases$sqrt, "exp": edge_cases$exp, "log": edge_cases$log, "log2": edge_cases$log2, "sin": np.sin, "cos": np.cos, "tan": np.tan, "asin": edge_cases$asin, "acos": edge_cases$acos, "atan": np.arctan, "atan2": edge_cases$atan2, "sinh": edge_cases$sinh, "tanh": np.tanh, "min": np.minimum, "max": np.maximum, "less": edge_cases$less, "at_most": edge_cases$atMost, "equal": edge_cases$equal, "where": np.where});
export const LINK_ROWS = 11;

