; Conversions of half and bfloat, which LLVM's code calls. Tenon's back end expands them in place.

define float @__extendhfsf2(i16 %bits) {
  %x = bitcast i16 %bits to half
  %wide = fpext half %x to float
  ret float %wide
}

define i16 @__truncsfhf2(float %x) {
  %narrow = fptrunc float %x to half
  %bits = bitcast half %narrow to i16
  ret i16 %bits
}

define i16 @__truncdfhf2(double %x) {
  %narrow = fptrunc double %x to half
  %bits = bitcast half %narrow to i16
  ret i16 %bits
}

define i16 @__trunctfhf2(fp128 %x) {
  %narrow = fptrunc fp128 %x to half
  %bits = bitcast half %narrow to i16
  ret i16 %bits
}

define i16 @__truncsfbf2(float %x) {
  %narrow = fptrunc float %x to bfloat
  %bits = bitcast bfloat %narrow to i16
  ret i16 %bits
}

define i16 @__truncdfbf2(double %x) {
  %narrow = fptrunc double %x to bfloat
  %bits = bitcast bfloat %narrow to i16
  ret i16 %bits
}
