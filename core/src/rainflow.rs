//! Rainflow counting: splits a waveform into closed loops as it streams past, in bounded memory.

use crate::lanes::{Lanes, expected};
use crate::loops::Stretch;
use crate::waveform::Line;

/// A loop closes once the flux has passed its start by this share of the whole swing. So equal cycles keep their own
/// pauses, whichever way they were rounded.
pub const OVERSHOOT: f32 = 1e-4;

/// A rise or a fall that is not yet part of a closed loop.
#[derive(Clone, Copy, Default)]
struct Stroke {
    start_t: f32,
    stretch: Stretch,
}

/// Takes a closed loop's integrals, its lowest flux density and its highest.
pub type Closed<'a> = &'a mut dyn FnMut(&Stretch, f32, f32);

/// The open strokes of a waveform that starts at its highest point. `DEPTH` must be at least four. When more strokes
/// than that are open, as in a long ringing, the innermost pair is closed early, which hardly changes the result.
pub struct Rainflow<const DEPTH: usize> {
    /// Those at even places fall.
    strokes: [Stroke; DEPTH],
    last: usize,
    flux_t: f32,
    swing_t: f32,
}

impl<const DEPTH: usize> Rainflow<DEPTH> {
    /// Starts at the waveform's highest flux density. `swing_t` is how far the lowest lies below.
    pub fn new(high_t: f32, swing_t: f32) -> Self {
        let strokes = [Stroke { start_t: high_t, ..Stroke::default() }; DEPTH];
        Self { strokes, last: 0, flux_t: high_t, swing_t }
    }

    /// Changes the swing against which a loop is small. In a long record that is the swing of the cycles nearby.
    pub fn set_swing(&mut self, swing_t: f32) {
        self.swing_t = swing_t;
    }

    /// Follows one more line, and passes each minor loop that it closes to `closed`.
    #[inline(never)]
    pub fn push(&mut self, mut line: Line, closed: Closed) {
        if line.change_t * self.direction() < 0.0 {
            if self.last + 1 == DEPTH {
                self.close(true, closed);
            } else {
                self.last += 1;
                self.strokes[Self::place(self.last)] = Stroke { start_t: self.flux_t, ..Stroke::default() };
            }
        }
        while self.last >= 2 {
            let to_close_t = self.strokes[Self::place(self.last - 1)].start_t - self.flux_t;
            let passes = (line.change_t - to_close_t) * self.direction() > OVERSHOOT * self.swing_t;
            if !passes {
                break;
            }
            let share = (to_close_t / line.change_t).greater(0.0).lesser(1.0);
            let part = Line { duration: line.duration * share, change_t: line.change_t * share };
            self.follow(part);
            self.close(false, closed);
            line = Line { duration: line.duration - part.duration, change_t: line.change_t - part.change_t };
        }
        self.follow(line);
    }

    /// Closes the minor loops that are still open, and returns the integrals of the main loop.
    pub fn finish(&mut self, closed: Closed) -> Stretch {
        // The waveform ends at its top, so a last fall is rounding. Closing it would join a fall and a rise in one stroke.
        if self.last >= 2 && self.last.is_multiple_of(2) {
            let speck = self.strokes[Self::place(self.last)].stretch;
            self.last -= 1;
            self.strokes[Self::place(self.last)].stretch.join(&speck);
        }
        while self.last >= 2 {
            self.close(false, closed);
        }
        let mut main = self.strokes[0].stretch;
        if self.last == 1 {
            main.join(&self.strokes[1].stretch);
        }
        main
    }

    /// This changes nothing, but shows the compiler that an index is in bounds.
    fn place(index: usize) -> usize {
        index.min(DEPTH - 1)
    }

    fn direction(&self) -> f32 {
        if self.last.is_multiple_of(2) { -1.0 } else { 1.0 }
    }

    #[inline(never)]
    fn follow(&mut self, line: Line) {
        self.strokes[Self::place(self.last)].stretch.follow(self.flux_t, line);
        self.flux_t += line.change_t;
    }

    /// Makes a loop of the last stroke and as much of the one before as it undoes.
    #[inline(never)]
    fn close(&mut self, is_early: bool, closed: Closed) {
        let open = self.strokes.get_mut(self.last.wrapping_sub(2)..).and_then(|open| open.first_chunk_mut());
        let Some([parent, out, back]) = expected(open) else { return };
        let (low_t, high_t) = (self.flux_t.lesser(back.start_t), self.flux_t.greater(back.start_t));
        let share = ((high_t - low_t) / (out.start_t - back.start_t).abs()).lesser(1.0);
        let mut stretch = out.stretch.part(share);
        stretch.join(&back.stretch);
        closed(&stretch, low_t, high_t);

        // To its parent a small loop is a pause, in which the ferrite relaxes. One of the full swing is no pause at all.
        let pause = stretch.part((1.0 - (high_t - low_t) / self.swing_t).greater(0.0));
        parent.stretch.join(&Stretch { slopes: [0.0; 4], ..pause });
        // A loop that is closed early leaves the start of its outward stroke open.
        out.stretch = out.stretch.part(1.0 - share);
        self.last -= if is_early { 1 } else { 2 };
        if !is_early {
            parent.stretch.join(&out.stretch);
        }
    }
}
