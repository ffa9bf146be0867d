//! Reads a model's weights out of its ONNX export.

use std::collections::HashMap;

use rten_onnx::onnx::{ModelProto, NodeProto, TensorProto};

use super::Linear;

/// ONNX's number for unsigned bytes.
const UINT8: i32 = 2;

/// An 8-bit matrix, whose real values are `(value - zero) * scale`.
pub(crate) struct Quantised {
    pub shape: [usize; 2],
    pub values: Vec<i8>,
    pub zero: i8,
    pub scale: f32,
}

/// Everything is named as in the model's source, such as `layers.0.self_attn.q_proj`.
pub(crate) struct Weights {
    tensors: HashMap<String, TensorProto>,
    /// The export numbers its matrices, so they are found through the operators that use them.
    matrix_of_operator: HashMap<String, String>,
}

impl Weights {
    pub fn parse(onnx: &[u8]) -> Result<Self, String> {
        let graph = ModelProto::parse_buf(onnx).map_err(|error| error.to_string())?.graph.ok_or("it has no graph")?;
        let matrices = graph.node.into_iter().flat_map(operators).filter_map(|node| {
            let operator = source_name(node.name?.strip_suffix("/MatMul_quant")?);
            Some((operator, source_name(node.input.get(1)?.strip_suffix("_quantized")?)))
        });
        let tensors = graph.initializer.into_iter().filter_map(|it| Some((source_name(it.name.as_ref()?), it)));
        Ok(Self { matrix_of_operator: matrices.collect(), tensors: tensors.collect() })
    }

    /// Builds each layer, given its name.
    pub fn layers<T>(&self, build: impl Fn(&str) -> Result<T, String>) -> Result<Vec<T>, String> {
        let count = self.matrix_of_operator.keys().filter(|name| name.ends_with(".self_attn.q_proj")).count();
        (0..count).map(|index| build(&format!("layers.{index}"))).collect()
    }

    pub fn floats(&self, name: &str) -> Result<Vec<f32>, String> {
        let raw = self.tensor(name)?.raw_data.as_ref().ok_or_else(|| format!("{name} is empty"))?.borrow();
        Ok(raw.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
    }

    /// The one tensor that the export names with `prefix` and a number.
    pub fn numbered(&self, prefix: &str) -> Result<Vec<f32>, String> {
        self.floats(self.tensors.keys().find(|name| name.starts_with(prefix)).map_or(prefix, String::as_str))
    }

    /// A convolution's kernels that are stored in 8 bits and run in 32, with their shape.
    pub fn widened(&self, name: &str) -> Result<([usize; 3], Vec<f32>), String> {
        let stored = self.tensor(&format!("{name}_quantized"))?;
        let (scale, offset) = (self.floats(&format!("{name}_scale"))?, self.floats(&format!("{name}_zero_point"))?);
        let (&[outputs, inputs, taps], Some(raw), &[scale], &[offset]) =
            (&stored.dims[..], &stored.raw_data, &scale[..], &offset[..])
        else {
            return Err(format!("{name} is not an 8-bit convolution"));
        };
        let values = raw.borrow().iter().map(|value| f32::from(value.cast_signed()) * scale + offset).collect();
        Ok(([outputs, inputs, taps].map(|size| size as usize), values))
    }

    /// The bias of a projection or a norm with `outputs` of them: zeros if it has none.
    pub fn bias(&self, name: &str, outputs: usize) -> Vec<f32> {
        self.floats(&format!("{name}.bias")).unwrap_or_else(|_| vec![0.0; outputs])
    }

    pub fn linear(&self, name: &str) -> Result<Linear, String> {
        let matrix = self.quantised(self.matrix_of_operator.get(name).ok_or_else(|| format!("it has no {name}"))?)?;
        Ok(Linear::new(&matrix).with_bias(self.bias(name, matrix.shape[1])))
    }

    /// A convolution, as a projection of each input channel's window in turn.
    pub fn convolution(&self, name: &str) -> Result<Linear, String> {
        let kernels = self.quantised(&format!("{name}.weight"))?;
        Ok(Linear::transposed(&kernels).with_bias(self.bias(name, kernels.shape[0])))
    }

    /// A tensor, with all but its first dimension flattened.
    pub fn quantised(&self, name: &str) -> Result<Quantised, String> {
        let matrix = self.tensor(&format!("{name}_quantized"))?;
        let zero = &self.tensor(&format!("{name}_zero_point"))?.int32_data;
        let scale = &self.tensor(&format!("{name}_scale"))?.float_data;
        let (&[rows, ref rest @ ..], Some(raw), &[zero], &[scale]) =
            (&matrix.dims[..], &matrix.raw_data, &zero[..], &scale[..])
        else {
            return Err(format!("{name} is not an 8-bit matrix"));
        };
        // The kernels take signed weights.
        let offset = if matrix.data_type.is_some_and(|it| it.0 == UINT8) { 128 } else { 0 };
        let signed = |value: u8| value.wrapping_sub(offset).cast_signed();
        let values = raw.borrow().iter().copied().map(signed).collect();
        let shape = [rows as usize, rest.iter().product::<i64>() as usize];
        Ok(Quantised { shape, values, zero: signed(zero as u8), scale })
    }

    fn tensor(&self, name: &str) -> Result<&TensorProto, String> {
        self.tensors.get(name).ok_or_else(|| format!("it has no {name}"))
    }
}

/// A decoder's export is one `If`, whose branch for the first token uses every matrix.
fn operators(mut node: NodeProto) -> Vec<NodeProto> {
    let first_token = node.attribute.iter_mut().find(|branch| branch.name.as_deref() == Some("else_branch"));
    first_token.and_then(|branch| branch.g.take()).map_or_else(|| vec![node], |branch| branch.node)
}

fn source_name(exported: &str) -> String {
    let dotted = exported.trim_start_matches('/').replace('/', ".");
    dotted.trim_start_matches("model.decoder.").replace("_merged_0", "")
}
