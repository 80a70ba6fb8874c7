// The two cells that Ibex leaves to each chip's library. Neither changes what happens in a cycle.

module prim_clock_gating (
    input  logic clk_i, en_i, test_en_i,
    output logic clk_o
);
    assign clk_o = clk_i;
endmodule

module prim_buf #(parameter int Width = 1) (
    input  logic [Width-1:0] in_i,
    output logic [Width-1:0] out_o
);
    assign out_o = in_i;
endmodule
