//! Piper's last part, a HiFi-GAN, which turns frames into samples and is most of its work.
//!
//! It is run from its weights a short stretch at a time. The stretch stays in the processor's cache, and a more urgent
//! job can get in between two.

use std::collections::HashMap;
use std::ops::Range;

use rten_onnx::onnx::{GraphProto, ModelProto, NodeProto, TensorProto};

use super::convolution::{Block, Convolution};

const SLOPE: f32 = 0.1;
const LAST_SLOPE: f32 = 0.01;
/// About how many values each layer makes at a time.
const STRETCH_VALUES: usize = 80 * 1024;

pub(super) struct Vocoder {
    /// The graph's name for the frames.
    pub input: String,
    stages: Vec<Stage>,
    last: Convolution,
}

/// Raises the rate, and then averages a few chains of residual units.
struct Stage {
    /// A transposed convolution, as a plain one with an output for each channel and phase.
    raise: Convolution,
    factor: usize,
    padding: isize,
    /// A unit adds the result of its convolutions, one after another, to its input.
    chains: Vec<Vec<Vec<Convolution>>>,
    /// The columns on each side of its own that an input column's samples depend on, through all later stages.
    reach: isize,
}

/// A clause's frames, on their way to being samples.
pub(super) struct Voicing {
    frames: Block,
    next: isize,
    pub samples: Vec<f32>,
}

impl Vocoder {
    pub fn parse(onnx: &[u8]) -> Result<Self, String> {
        let graph = ModelProto::parse_buf(onnx).map_err(|error| error.to_string())?.graph.ok_or("it has no graph")?;
        let layers = Layers::new(&graph);
        let count = |prefix: &str| (0..).take_while(|index| layers.has(&format!("{prefix}.{index}"))).count();
        let units = |chain: usize| {
            let name = |list: &str| format!("resblocks.{chain}.{list}");
            let lists = if count(&name("convs")) > 0 { &["convs"][..] } else { &["convs1", "convs2"] };
            let unit = |index| lists.iter().map(|list| layers.plain(&format!("{}.{index}", name(list)), 1.0)).collect();
            (0..count(&name(lists[0]))).map(unit).collect::<Result<Vec<Vec<_>>, String>>()
        };
        let mut chains = (0..).map(units).take_while(|it| !it.as_ref().is_ok_and(Vec::is_empty)).collect::<Vec<_>>();
        let per_stage = chains.len().checked_div(count("ups")).filter(|count| *count > 0).ok_or("it has no vocoder")?;
        // A stage leaves the sum of its chains, and the next layer's weights make that an average.
        let average = (per_stage as f32).recip();
        let last = layers.plain("conv_post", average)?;
        let (mut stages, mut reach, mut channels) = (Vec::new(), last.radius(), last.inputs());
        for index in (0..count("ups")).rev() {
            let (raise, factor, padding) = layers.transposed(index, if index == 0 { 1.0 } else { average })?;
            let chains = chains.split_off(index * per_stage).into_iter().collect::<Result<Vec<_>, _>>()?;
            let fits = |layer: &Convolution| [layer.inputs(), layer.outputs()] == [channels; 2];
            if raise.outputs() != channels * factor || !chains.iter().flatten().flatten().all(fits) {
                return Err("its vocoder's layers do not fit together".into());
            }
            let widest = chains.iter().map(|chain| radius(chain)).max().unwrap_or_default();
            (reach, channels) = ((reach + widest + padding + factor as isize - 1) / factor as isize, raise.inputs());
            stages.insert(0, Stage { raise, factor, padding, chains, reach });
        }
        let raised = layers.node("ups.0")?.input.first();
        let activation = graph.node.iter().find(|node| node.output.first() == raised);
        let input = activation.and_then(|node| node.input.first()).ok_or("its vocoder has no input")?.clone();
        Ok(Self { input, stages, last })
    }

    /// Begins on the graph's value of [`Self::input`].
    pub fn begin(&self, frames: Vec<f32>) -> Voicing {
        Voicing { frames: Block::new(self.stages[0].raise.inputs(), frames), next: 0, samples: Vec::new() }
    }

    /// Adds about a second of samples, and tells whether they are whole.
    pub fn step(&self, Voicing { frames, next, samples }: &mut Voicing) -> bool {
        let length = frames.columns.end;
        let stretch = *next..length.min(*next + self.stages[0].stretch());
        *next = stretch.end;
        self.render(&self.stages, frames, stretch, length, samples);
        *next == length
    }

    /// Takes `columns` of a signal that is `length` long through `stages`, depth first.
    fn render(&self, stages: &[Stage], input: &Block, columns: Range<isize>, length: isize, samples: &mut Vec<f32>) {
        let Some((stage, rest)) = stages.split_first() else {
            let input = input.activated(widened(&columns, self.last.radius()), length, LAST_SLOPE);
            return samples.extend(self.last.apply(&input, &[]).row(0, &columns).iter().map(|value| value.tanh()));
        };
        let (factor, reach) = (stage.factor as isize, rest.first().map_or(self.last.radius(), |next| next.reach));
        let count = columns.len().div_ceil(stage.stretch() as usize) as isize;
        let edge = |index| columns.start + columns.len() as isize * index / count;
        for stretch in (0..count).map(|index| edge(index)..edge(index + 1)) {
            let wanted = stretch.start * factor..stretch.end * factor;
            let raised = stage.raise.apply(&input.activated(widened(&stretch, stage.reach), length, SLOPE), &[]);
            let raised = raised.interleaved(stage.factor, stage.padding);
            let output = stage.refine(&raised, &widened(&wanted, reach), length * factor);
            self.render(rest, &output, wanted, length * factor, samples);
        }
    }
}

impl Stage {
    /// The most input columns to take at a time.
    fn stretch(&self) -> isize {
        STRETCH_VALUES.div_ceil(self.raise.outputs()) as isize
    }

    /// The sum of the chains, over `columns`.
    fn refine(&self, input: &Block, columns: &Range<isize>, length: isize) -> Block {
        let mut sum = None;
        for chain in &self.chains {
            let mut state = None;
            for (index, unit) in chain.iter().enumerate() {
                let before = state.as_ref().unwrap_or(input);
                let mut inner = before.activated(widened(columns, radius(&chain[index..])), length, SLOPE);
                let (last, earlier) = unit.split_last().expect("a unit has a convolution");
                for convolution in earlier {
                    let output = convolution.apply(&inner, &[]);
                    inner = output.activated(output.columns.clone(), length, SLOPE);
                }
                let onto: Vec<_> = sum.iter().filter(|_| index + 1 == chain.len()).chain([before]).collect();
                state = Some(last.apply(&inner, &onto));
            }
            sum = state;
        }
        sum.expect("a stage has a chain")
    }
}

fn radius(units: &[Vec<Convolution>]) -> isize {
    units.iter().flatten().map(Convolution::radius).sum()
}

fn widened(columns: &Range<isize>, by: isize) -> Range<isize> {
    columns.start - by..columns.end + by
}

/// The vocoder's layers in an export, found by their weights, since exports name their operators in different ways.
struct Layers<'a> {
    nodes: HashMap<&'a str, &'a NodeProto>,
    tensors: HashMap<&'a str, &'a TensorProto>,
}

impl<'a> Layers<'a> {
    fn new(graph: &'a GraphProto) -> Self {
        let name = |node: &'a NodeProto| node.input.get(1)?.strip_prefix("dec.")?.strip_suffix(".weight");
        Self {
            nodes: graph.node.iter().filter_map(|node| Some((name(node)?, node))).collect(),
            tensors: graph.initializer.iter().filter_map(|it| Some((it.name.as_deref()?, it))).collect(),
        }
    }

    fn has(&self, name: &str) -> bool {
        self.nodes.contains_key(name)
    }

    fn node(&self, name: &str) -> Result<&'a NodeProto, String> {
        self.nodes.get(name).copied().ok_or_else(|| format!("its vocoder has no {name}"))
    }

    fn setting(&self, name: &str, setting: &str) -> Result<usize, String> {
        let found = self.node(name)?.attribute.iter().find(|it| it.name.as_deref() == Some(setting));
        let value = found.and_then(|it| usize::try_from(*it.ints.first()?).ok()).filter(|value| *value > 0);
        value.ok_or_else(|| format!("its vocoder's {name} has no {setting}"))
    }

    /// The shape and values of one of a layer's inputs.
    fn tensor(&self, name: &str, input: usize) -> Option<(Vec<usize>, Vec<f32>)> {
        let tensor = self.tensors.get(self.nodes.get(name)?.input.get(input)?.as_str())?;
        let values: Vec<_> =
            tensor.raw_data.as_ref()?.borrow().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        let shape: Vec<_> = tensor.dims.iter().map(|&size| size as usize).collect();
        (!values.is_empty() && shape.iter().product::<usize>() == values.len()).then_some((shape, values))
    }

    fn weights(&self, name: &str) -> Result<([usize; 3], Vec<f32>), String> {
        let weights = self.tensor(name, 1).and_then(|(shape, values)| Some((shape.try_into().ok()?, values)));
        weights.ok_or_else(|| format!("its vocoder's {name} has no 32-bit weights"))
    }

    fn bias(&self, name: &str, outputs: usize) -> Vec<f32> {
        self.tensor(name, 2).map(|(_, bias)| bias).filter(|bias| bias.len() == outputs).unwrap_or(vec![0.0; outputs])
    }

    fn plain(&self, name: &str, gain: f32) -> Result<Convolution, String> {
        let ([outputs, inputs, taps], weights) = self.weights(name)?;
        let weight = |[output, input, tap]: [usize; 3]| gain * weights[(output * inputs + input) * taps + tap];
        Ok(Convolution::new(self.bias(name, outputs), [inputs, taps, self.setting(name, "dilations")?], weight))
    }

    /// A stage's first layer, with its factor and padding.
    fn transposed(&self, stage: usize, gain: f32) -> Result<(Convolution, usize, isize), String> {
        let name = format!("ups.{stage}");
        let (([inputs, outputs, taps], weights), factor) = (self.weights(&name)?, self.setting(&name, "strides")?);
        if taps != 2 * factor {
            return Err(format!("its vocoder's {name} does not have two taps for each phase"));
        }
        let weight = |[row, input, tap]: [usize; 3]| {
            gain * weights[(input * outputs + row / factor) * taps + (1 - tap) * factor + row % factor]
        };
        let bias = self.bias(&name, outputs).into_iter().flat_map(|bias| vec![bias; factor]).collect();
        Ok((Convolution::new(bias, [inputs, 2, 1], weight), factor, factor as isize / 2))
    }
}
