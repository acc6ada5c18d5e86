//! The sets of targets that rows name.

use crate::{Target, TargetSet};

pub(super) const ALL: TargetSet = TargetSet::ALL;
pub(super) const GFX6: TargetSet = TargetSet::GFX6;
pub(super) const GFX7: TargetSet = TargetSet::GFX7;
pub(super) const GFX8: TargetSet = TargetSet::GFX8;
pub(super) const GFX9: TargetSet = TargetSet::GFX9;
pub(super) const GFX6_7: TargetSet = TargetSet::GFX6_7;
pub(super) const GFX6_8: TargetSet = ALL.but(GFX9);
pub(super) const GFX7_9: TargetSet = ALL.but(GFX6);
pub(super) const GFX8_9: TargetSet = TargetSet::GFX8_9;

pub(super) const CDNA: TargetSet = TargetSet::CDNA;
pub(super) const CDNA1_2: TargetSet = CDNA.but(GFX942);
pub(super) const CDNA2_UP: TargetSet = TargetSet::CDNA2_UP;
pub(super) const GFX90A: TargetSet = TargetSet::GFX90A;
pub(super) const GFX942: TargetSet = TargetSet::GFX942;

// What gfx90a dropped, and what gfx942 dropped.
pub(super) const TO_908: TargetSet = ALL.but(CDNA2_UP);
pub(super) const GFX8_TO_908: TargetSet = GFX8_9.but(CDNA2_UP);
pub(super) const GFX9_TO_908: TargetSet = GFX9.but(CDNA2_UP);
pub(super) const TO_90A: TargetSet = ALL.but(GFX942);
pub(super) const GFX8_TO_90A: TargetSet = GFX8_9.but(GFX942);

pub(super) const GFX906_UP: TargetSet = TargetSet::of(&[Target::Gfx906]).or(CDNA);
pub(super) const FMA_MIX: TargetSet = TargetSet::of(&[Target::Gfx904]).or(GFX906_UP);
pub(super) const MAD_MIX: TargetSet = GFX9.but(FMA_MIX);
